export const INTERACTIONS = 10_000;

/** Fills what is bounded but starts empty: lazy code, caches and the engine's optimized code. */
const WARM_UP = 2500;
const SAMPLES = 4;

/** Runs before the page does, to get hold of the memory of each module that it starts. */
export function trackWasmMemory() {
  const { instantiate } = WebAssembly;
  globalThis.wasmMemories = [];
  WebAssembly.instantiate = async (...parameters) => {
    const result = await instantiate(...parameters);
    const exported = Object.values((result.instance ?? result).exports);
    const memory = exported.find((one) => one instanceof WebAssembly.Memory);
    if (memory) globalThis.wasmMemories.push(new WeakRef(memory));
    return result;
  };
}

/** Memory before the interactions and after each quarter of them, always on the same screen. */
export async function watchMemory(page) {
  const session = await page.context().newCDPSession(page);
  async function sampleAfter(count) {
    await page.evaluate(interact, count);
    await page.waitForTimeout(1000);
    // What the first collection finalizes is freed by the second.
    await session.send("HeapProfiler.collectGarbage");
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize } = await session.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    const wasm = await page.evaluate(wasmInUse);
    return { heap: usedSize, wasm, nodes, listeners: jsEventListeners };
  }

  const samples = [await sampleAfter(WARM_UP)];
  while (samples.length <= SAMPLES) samples.push(await sampleAfter(INTERACTIONS / SAMPLES));
  return samples;
}

/** Up to the last byte ever written. A memory's size would hide a leak until its spare room ran out. */
function wasmInUse() {
  const memories = globalThis.wasmMemories.flatMap((reference) => reference.deref() ?? []);
  if (memories.length === 0) throw new Error("No wasm memory was seen.");
  const used = ({ buffer }) => 4 * new Int32Array(buffer).findLastIndex((word) => word !== 0);
  return memories.reduce((sum, memory) => sum + used(memory), 0);
}

/** Goes round the views, using examples, steps, cells, sliders, switches and fields in each. */
async function interact(count) {
  const VIEWS = ["formula", "tensor", "matmul", "formats", "model", "faults", "speed", "lessons"];
  const PER_VISIT = 50;
  const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
  const click = (control) => control.click();
  const type = (control, text) => {
    control.value = text;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const ACTIONS = [
    ["[aria-label='Next step']", click],
    ["table td", click],
    [
      "input[type=range]",
      (slider, turn) => type(slider, Number(slider.min) + (turn % 7) * slider.step),
    ],
    ["input[type=checkbox]", click],
    ["input[type=text]", (box, turn) => type(box, turn % 4 ? String(turn % 9) : "not a number")],
    [".examples a, a[href^='#/lessons?']", click],
  ];

  async function visit(view) {
    location.hash = `#/${view}`;
    const deadline = performance.now() + 60_000;
    while (!document.querySelector(`main[aria-label=${view} i] h1`)) {
      if (performance.now() > deadline) throw new Error(`The ${view} view did not open.`);
      await pause(20);
    }
  }

  let done = 0;
  for (let visits = 0; done < count; visits++) {
    await visit(VIEWS[visits % VIEWS.length]);
    done++;
    for (let turn = 0; turn < PER_VISIT && done < count; turn++) {
      const [selector, act] = ACTIONS[turn % ACTIONS.length];
      const controls = document.querySelector("main").querySelectorAll(selector);
      if (controls.length === 0) continue;
      act(controls[(visits + Math.floor(turn / ACTIONS.length)) % controls.length], turn);
      done++;
      await pause(0);
    }
  }
  await visit("formula");
}
