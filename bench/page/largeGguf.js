// Times the Model view on a GGUF that is too large for its memory: node largeGguf.js FILE

import { statSync } from "node:fs";
import { launchChromium } from "../../tests/browser/chromium.js";
import { serveSite } from "../../tests/browser/site.js";

const [path] = process.argv.slice(2);

/** Runs in the worker, where every slice of a file passes through this call. */
function countSlices() {
  const { prototype } = globalThis.FileReaderSync;
  const { readAsArrayBuffer } = prototype;
  globalThis.bytesRead = 0;
  prototype.readAsArrayBuffer = function (slice) {
    globalThis.bytesRead += slice.size;
    return readAsArrayBuffer.call(this, slice);
  };
}

const site = await serveSite();
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(`${site.address}#/model?sample=mlp`);
  await page.getByRole("region", { name: "Layers" }).waitFor();
  const [worker] = page.workers();
  await worker.evaluate(countSlices);

  const start = performance.now();
  const report = async (what) => {
    const seconds = (performance.now() - start) / 1000;
    const megabytes = (await worker.evaluate(() => globalThis.bytesRead)) / 1e6;
    console.log(`| ${what} | ${seconds.toFixed(2)} s | ${megabytes.toFixed(0)} MB |`);
  };
  console.log(`| The page, on ${(statSync(path).size / 1e9).toFixed(1)} GB | After | Read |`);
  console.log("| --- | --- | --- |");
  await page.locator("[name=model_file]").setInputFiles(path);
  await page.getByText(/^GGUF ·/).waitFor();
  await report("Its layers");
  await page.getByLabel("Steps that decode").waitFor();
  await page.locator(".model-overview canvas").waitFor();
  await report("The first one's codes and steps");
} finally {
  await browser.close();
  site.close();
}
