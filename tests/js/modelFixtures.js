/** Model files that the real frameworks wrote, with what those frameworks read from them. */

import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const FOLDER = new URL("../fixtures/models/", import.meta.url);
const FILES = readdirSync(FOLDER);
const WORD_OPTIONS = ["like", "input-dtype"];

export const fixtureNames = FILES.filter((name) => FILES.includes(`${name}.json`));

export function fixturePath(name) {
  return fileURLToPath(new URL(name, FOLDER));
}

export function readFixture(name) {
  return readFileSync(fixturePath(name));
}

/** Infinities and NaN are recorded as Python writes them. */
function toNumber(value) {
  return { inf: Infinity, "-inf": -Infinity }[value] ?? Number(value);
}

export function truthOf(name) {
  return JSON.parse(readFixture(`${name}.json`), (key, value) =>
    key === "values" && Array.isArray(value) ? value.map(toNumber) : value,
  );
}

/** The files that may hold a fixture's external data. */
export function externalData() {
  const names = FILES.filter((name) => name.endsWith(".data"));
  return Object.fromEntries(names.map((name) => [name, readFixture(name)]));
}

/** A recorded run's command-line words, as options of the JavaScript API. */
export function runOptions(words) {
  const options = {};
  for (const [, name, text] of words.join(" ").matchAll(/--([a-z-]+)(?:[ =](?!--)(\S+))?/g)) {
    const key = name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    const numbers = text?.match(/[^,[\]]+/g).map(Number);
    if (text === undefined) options[key] = true;
    else if (WORD_OPTIONS.includes(name)) options[key] = text;
    else options[key] = numbers.length === 1 ? numbers[0] : numbers;
  }
  return options;
}
