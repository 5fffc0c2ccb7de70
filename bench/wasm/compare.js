// Measures the wasm rows in Node and in Chromium, and prints them as JSON for compare.py.

import { readFile } from "node:fs/promises";
import * as ort from "onnxruntime-web";
import { launchChromium } from "../../tests/browser/chromium.js";
import { serveFolder } from "../../tests/browser/site.js";
import { measureRows } from "./rows.js";

const ROOT = new URL("../../", import.meta.url);
const DATA = "build/peers/data/";

function inNode() {
  const read = async (name) => new Uint8Array(await readFile(new URL(DATA + name, ROOT))).buffer;
  return measureRows("Node", ort, read);
}

async function inChromium() {
  const server = await serveFolder(ROOT);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`${server.address}bench/wasm/index.html`);
    return await page.evaluate(async (data) => {
      const { measureRows } = await import("./rows.js");
      const ort = await import("./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs");
      return measureRows("Chromium", ort, async (name) => (await fetch(data + name)).arrayBuffer());
    }, server.address + DATA);
  } finally {
    await browser.close();
    server.close();
  }
}

console.log(JSON.stringify([...(await inNode()), ...(await inChromium())]));
