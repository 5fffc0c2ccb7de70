/** What the tests do with the page, in a user's terms. */

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { launchChromium } from "./chromium.js";
import { serveSite } from "./site.js";

const PATIENCE_MS = 10_000;

/**
 * Starts the site and a browser for one test file, and returns a function that opens a link.
 * A test fails if its page throws, or asks for anything that the site does not hold.
 */
export function usePlayground() {
  let site;
  let browser;
  before(async () => {
    site = await serveSite();
    browser = await launchChromium();
  });
  after(async () => {
    await browser?.close();
    site?.close();
  });

  return async function open(test, link, { beforeLoad, ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith(site.address)) faults.push(`requested ${request.url()}`);
    });
    test.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    if (beforeLoad) await page.addInitScript(beforeLoad);
    await page.goto(site.address + link);
    await page.locator("h1").waitFor();
    return page;
  };
}

/** Reads until the result equals `expected`, or matches it where that is a pattern. */
export async function eventually(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const actual = await read();
    try {
      return check(actual, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(25);
  }
}

/** The page sets true minus signs; the tests are written with hyphens. */
const plain = (text) => text.replaceAll("−", "-").trim();

export async function textsOf(locator) {
  return (await locator.allTextContents()).map(plain);
}

export async function textOf(locator) {
  return (await textsOf(locator)).join("\n");
}

export async function numbersOf(locator) {
  return (await textsOf(locator)).map(Number);
}

export function field(page, name) {
  return page.locator(`[name="${name}"]`);
}

/** Types into, chooses from or switches each named field, in order. */
export async function enter(page, fields) {
  for (const [name, value] of Object.entries(fields)) {
    const control = field(page, name);
    if (typeof value === "boolean") await control.setChecked(value);
    else if (await control.evaluate((element) => element.tagName === "SELECT")) {
      await control.selectOption(value);
    } else await control.fill(value);
    if (name === "code") await control.press("Enter");
  }
}

/** Replaces a field's text key by key, at a person's pace. */
export async function type(page, name, text) {
  await field(page, name).selectText();
  await field(page, name).pressSequentially(text, { delay: 120 });
}

/** Waits until the whole of an element is in the window. */
export function expectInViewport(locator) {
  const isInside = (element) => {
    const { top, right, bottom, left } = element.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth && bottom > top;
  };
  return eventually(() => locator.evaluate(isInside), true);
}

export function problemBeside(page, name) {
  return textOf(page.locator(".field", { has: field(page, name) }).getByRole("alert"));
}

export function cells(page, label) {
  return page.locator(`table[aria-label="${label}"] td`);
}

export function expectCells(page, label, expected) {
  return eventually(() => numbersOf(cells(page, label)), expected);
}

/** Checks the results of the named steps, in the list whose label starts with `label`. */
export function expectSteps(page, label, expected) {
  const resultOf = async (id) => {
    const step = page.locator(`ol[aria-label^="${label}"] [data-step="${id}"]`);
    return [id, await textOf(step.locator(".step-result"))];
  };
  const read = async () =>
    Object.fromEntries(await Promise.all(Object.keys(expected).map(resultOf)));
  return eventually(read, expected);
}

export function matchingRules(page) {
  return textOf(page.getByLabel("Rules that match").getByRole("button"));
}

/** What a button puts on the clipboard. The page needs the clipboard's permissions. */
export async function copiedBy(page, name) {
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await page.getByRole("button", { name }).first().click();
  await eventually(clipboard, /./);
  return clipboard();
}

export async function dropFile(page, name, fileName, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(content)], fileName));
      return transfer;
    },
    [fileName, [...bytes]],
  );
  await field(page, name).dispatchEvent("drop", { dataTransfer });
}

/** A version 1 .npy file of float32 values. */
export function npyFile(shape, values) {
  const description = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`;
  const header = Buffer.from(`${description.padEnd(117)}\n`);
  const start = Buffer.from([0x93, ...Buffer.from("NUMPY"), 1, 0, header.length, 0]);
  return Buffer.concat([start, header, Buffer.from(Float32Array.from(values).buffer)]);
}

/** Fails on anything that axe finds in the page as it stands, however slight. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(async () => {
    // A colour caught halfway through a fade would be judged as if it stayed so.
    const fades = document.getAnimations().filter((one) => one instanceof CSSTransition);
    await Promise.allSettled(fades.map((fade) => fade.finished));
    return globalThis.axe.run({ resultTypes: ["violations"] });
  });
  const findings = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
  );
  assert.deepEqual(findings, []);
}
