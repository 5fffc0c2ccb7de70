import { npyFile } from "../../tests/browser/playground.js";

const SIDE = 1024;
const DROPS = 7;
/** Lets the figures further down finish, as they would before a person drops another file. */
const PAUSE_MS = 2000;

/** Drops .npy files on the Tensor view. Each time runs until the three maps have been painted. */
export async function timeLargeTensor(page) {
  const header = [...npyFile([SIDE, SIDE], [])];
  const times = [];
  for (let round = 1; round <= DROPS; round++) {
    await page.waitForTimeout(PAUSE_MS);
    times.push(await page.evaluate(dropAndWait, { header, size: SIDE * SIDE, round }));
  }
  return times;
}

async function dropAndWait({ header, size, round }) {
  // Each round has its own range, and so its own scale in the caption.
  const values = Float32Array.from({ length: size }, (_, i) => round * Math.sin(i * i) ** 3);
  const dataTransfer = new DataTransfer();
  const file = new File([Uint8Array.from(header), values], "weights.npy");
  dataTransfer.items.add(file);
  // A real file exists before it is dropped, so making this one must not count.
  await file.slice(-1).arrayBuffer();
  await new Promise((resolve) => setTimeout(resolve, 500));
  const maps = () => document.querySelector("[data-part=maps]");
  const captions = () =>
    [...maps().querySelectorAll("figcaption")].map((one) => one.textContent).join();
  const before = captions();

  const began = performance.now();
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector("[name=data]").dispatchEvent(drop);
  do {
    await new Promise(requestAnimationFrame);
    if (performance.now() - began > 30_000) throw new Error("The tensor was never drawn.");
  } while (captions() === before || maps().querySelectorAll("canvas").length < 3);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - began;
}
