/** What the tests do with the Model view. */

import { readFile } from "node:fs/promises";
import { eventually, numbersOf, textOf } from "./playground.js";

/** Drops files, given as { name: bytes }, on the view's title. */
export async function dropModel(page, files) {
  await page.getByText("Open your model").waitFor();
  const dataTransfer = await page.evaluateHandle(
    (entries) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of entries) {
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      }
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, [...bytes]]),
  );
  await page.locator("h1").dispatchEvent("drop", { dataTransfer });
}

export function layerButton(page, name) {
  return page.getByRole("region", { name: "Layers" }).getByTitle(name, { exact: true });
}

export function showPanel(page, name) {
  return page.getByRole("navigation", { name: "Panels" }).getByRole("button", { name }).click();
}

export function gridCells(page, label) {
  return page.locator(`table[aria-label="${label}"] td[title]`);
}

export function expectGrid(page, label, expected) {
  return eventually(() => numbersOf(gridCells(page, label)), expected);
}

export function selectedCell(page, label) {
  return page.locator(`table[aria-label="${label}"] td[aria-selected="true"]`);
}

/** The scale and the zero point that are listed for "Input", "Weight" or "Output". */
export function parametersOf(page, owner) {
  return page.getByRole("group", { name: `${owner} parameters` }).locator("dd");
}

export function expectText(locator, expected) {
  return eventually(() => textOf(locator), expected);
}

export async function downloadedBy(page, button) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button }).click(),
  ]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** A safetensors file of int8 and float32 tensors, given as { name: { shape, values } }. */
export function safetensorsFile(tensors) {
  const header = {};
  let offset = 0;
  for (const [name, { shape, values }] of Object.entries(tensors)) {
    const dtype = values instanceof Int8Array ? "I8" : "F32";
    header[name] = { dtype, shape, data_offsets: [offset, (offset += values.byteLength)] };
  }
  const text = Buffer.from(JSON.stringify(header));
  const data = Object.values(tensors).map(({ values }) => Buffer.from(values.buffer));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...data]);
}
