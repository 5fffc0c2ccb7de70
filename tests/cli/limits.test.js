// What is beyond the stated limits is refused with a message, even with little memory.
import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, shell } from "./cli.js";

// macOS does not take the cap.
const CAP = process.platform === "linux" ? "ulimit -v 2000000" : "";

function refusesUnderCap(script, message, options) {
  const { status, stderr } = shell(`${CAP}\n${script}`, options);
  assert.equal(status, 2, `${script}\n${stderr}`);
  assert.match(stderr, message);
}

function npyHeader(shape) {
  const header = `{'descr': '|i1', 'fortran_order': False, 'shape': (${shape.join()},), }\n`;
  return Buffer.concat([
    Buffer.from("\x93NUMPY\x01\0", "latin1"),
    Buffer.of(header.length, 0),
    Buffer.from(header),
  ]);
}

test("a file or a stream beyond 1 GiB", (context) => {
  const cwd = folderWith(context, { "huge.csv": "" });
  truncateSync(join(cwd, "huge.csv"), 3 * 2 ** 30);
  refusesUnderCap("zeropoint quantize huge.csv", /"huge\.csv" is too large.*1 GiB/, { cwd });
  refusesUnderCap("yes 1 | zeropoint quantize -", /standard input is too large.*1 GiB/);
});

test("32 axes are read, and more are not", (context) => {
  const nested = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
  assert.equal(shell("zeropoint quantize -", { input: nested(32) }).status, 0);
  for (const depth of [33, 1_000_000]) {
    refusesUnderCap("zeropoint quantize -", /32/, { input: nested(depth) });
  }
  const cwd = folderWith(context, {
    "deep.npy": npyHeader(Array(33).fill(1)),
    "deep.json": `{"layers": ${nested(1_000_000)}}`,
  });
  refusesUnderCap("zeropoint quantize deep.npy", /32/, { cwd });
  refusesUnderCap("zeropoint network deep.json", /nest too deeply/, { cwd });
});

test("a header that promises terabytes", (context) => {
  const cwd = folderWith(context, { "x.npy": npyHeader([2 ** 20, 2 ** 20]) });
  refusesUnderCap("zeropoint quantize x.npy", /x\.npy: .*cut short/, { cwd });
  refusesUnderCap("zeropoint inspect x.npy", /x\.npy: .*cut short/, { cwd });
});

test("small operands with a huge result", (context) => {
  const cwd = folderWith(context, {
    "tall.csv": "1\n".repeat(50_000),
    "wide.csv": "1 ".repeat(50_000),
  });
  const tooLarge = /a result of shape .* is too large/;
  refusesUnderCap("zeropoint matmul tall.csv wide.csv", tooLarge, { cwd });
  refusesUnderCap("zeropoint linear tall.csv tall.csv", tooLarge, { cwd });
  refusesUnderCap("zeropoint linear tall.csv tall.csv --dynamic", tooLarge, { cwd });
  refusesUnderCap("zeropoint conv2d [[[[1]]]] [[[[1]]]] --padding 30000", tooLarge);
});

test("a result within the limit, but beyond the memory", { skip: !CAP }, (context) => {
  const cwd = folderWith(context, {
    "tall.csv": "1\n".repeat(30_000),
    "wide.csv": "1 ".repeat(30_000),
  });
  refusesUnderCap("zeropoint matmul tall.csv wide.csv", /do not fit in memory/, { cwd });
});
