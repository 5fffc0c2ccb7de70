// Runs the built command line for the tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = resolve(process.env.ZEROPOINT_BIN ?? join(root, "build/bin/zeropoint"));

/** Runs a shell command in which `zeropoint` is the program under test. */
export function shell(script, { env, ...options } = {}) {
  const result = spawnSync("sh", ["-c", `zeropoint() { "$ZEROPOINT_BIN" "$@"; }\n${script}`], {
    encoding: "utf8",
    maxBuffer: 1 << 26,
    env: { ...process.env, ZEROPOINT_BIN: binary, ...env },
    ...options,
  });
  assert.ifError(result.error);
  return result;
}

/** What a command prints, given the words after the program's name. */
export function text(words, { status = 0, ...options } = {}) {
  const result = shell(`zeropoint ${words}`, options);
  assert.equal(result.status, status, `zeropoint ${words}\n${result.stderr}`);
  return result.stdout;
}

export function json(words, options) {
  return JSON.parse(text(`${words} --json`, options));
}

/** Checks that a command is refused as bad input, and prints no result. */
export function refuses(words, message, options) {
  const result = shell(`zeropoint ${words}`, options);
  assert.equal(result.status, 2, `zeropoint ${words}\n${result.stdout}${result.stderr}`);
  assert.equal(result.stdout, "");
  assert.match(result.stderr, /^zeropoint: error: /m);
  assert.match(result.stderr, message);
}

/** Checks the listed fields and ignores the others. */
export function hasFields(actual, expected) {
  const listed = Object.keys(expected).map((key) => [key, actual[key]]);
  assert.deepEqual(Object.fromEntries(listed), expected);
}

/** The names of the rules that --expect found, with a switch after a plus sign. */
export function matchesOf(result) {
  return result.matches.map((match) => match.like + (match.saturate_pairs ? "+saturate" : ""));
}

/** A folder with these files, which is removed after the test. */
export function folderWith(context, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "zeropoint-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
