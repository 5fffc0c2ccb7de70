// Measures the wasm rows in Node and in Chromium, and prints them as JSON for compare.py.
// The argument names the file that has them: rows or models.

import { readFile } from "node:fs/promises";
import * as ort from "onnxruntime-web";
import { launchChromium } from "../../tests/browser/chromium.js";
import { serveFolder } from "../../tests/browser/site.js";

const ROOT = new URL("../../", import.meta.url);
const ROWS = `./${process.argv[2]}.js`;
const DATA = process.argv[2] === "models" ? "build/peers/models/" : "build/peers/data/";

async function inNode() {
  const { measureRows } = await import(ROWS);
  const read = async (name) => new Uint8Array(await readFile(new URL(DATA + name, ROOT))).buffer;
  return measureRows("Node", ort, read);
}

async function inChromium() {
  const server = await serveFolder(ROOT);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`${server.address}bench/wasm/index.html`);
    return await page.evaluate(
      async ([rows, data]) => {
        const { measureRows } = await import(rows);
        const ort = await import("./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs");
        return measureRows("Chromium", ort, async (name) =>
          (await fetch(data + name)).arrayBuffer(),
        );
      },
      [ROWS, server.address + DATA],
    );
  } finally {
    await browser.close();
    server.close();
  }
}

console.log(JSON.stringify([...(await inNode()), ...(await inChromium())]));
