import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { binary, folderWith, refuses, text } from "./cli.js";

/** Starts an export that takes seconds, and waits until it is writing. */
async function exportUnderWay(context) {
  const arrays = Array.from({ length: 32 }, (_, n) => [
    `a${n}`,
    { dtype: "I8", shape: [1 << 20], data_offsets: [n << 20, (n + 1) << 20] },
  ]);
  // The format allows a space before the header.
  const header = Buffer.from(` ${JSON.stringify(Object.fromEntries(arrays))}`);
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  const model = Buffer.concat([length, header, Buffer.alloc(32 << 20, 1)]);
  const cwd = folderWith(context, { "big.safetensors": model, "out.csv": "before" });
  chmodSync(join(cwd, "out.csv"), 0o600);
  const child = spawn(binary, ["export", "big.safetensors", "-o", "out.csv"], { cwd });
  const ended = once(child, "close");
  let partial;
  while (!partial && child.exitCode === null) {
    partial = readdirSync(cwd).find((name) => name.startsWith("."));
    await setImmediate();
  }
  const checkIntact = () => {
    assert.deepEqual(readdirSync(cwd), ["big.safetensors", "out.csv"]);
    assert.equal(readFileSync(join(cwd, "out.csv"), "utf8"), "before");
  };
  return { cwd, child, ended, partial: join(cwd, partial), checkIntact };
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} leaves no partial file, which is never more open than its target`, async (context) => {
    const { child, ended, partial, checkIntact } = await exportUnderWay(context);
    assert.equal(statSync(partial).mode & 0o777, 0o600);
    child.kill(signal);
    assert.deepEqual(await ended, [null, signal]);
    checkIntact();
  });
}

test("a model that is cut short while it is read gets a message", async (context) => {
  const { cwd, child, ended, checkIntact } = await exportUnderWay(context);
  const errors = child.stderr.toArray();
  truncateSync(join(cwd, "big.safetensors"));
  assert.deepEqual(await ended, [2, null]);
  assert.match(String(await errors), /cut short/);
  checkIntact();
});

test("-o refuses a read-only file, follows a dangling link, and appends to standard output", (context) => {
  const cwd = folderWith(context, { "locked.csv": "before", log: "before\n" });
  chmodSync(join(cwd, "locked.csv"), 0o444);
  refuses("quantize 7 --scale 1 -o locked.csv", /Permission denied/, { cwd });
  symlinkSync("target.csv", join(cwd, "link.csv"));
  text("quantize 7 --scale 1 -o link.csv", { cwd });
  assert.equal(readFileSync(join(cwd, "target.csv"), "utf8"), "7\n");
  symlinkSync("/dev/stdout", join(cwd, "shown.csv"));
  text("quantize 7 --scale 1 -o shown.csv >> log", { cwd });
  assert.match(readFileSync(join(cwd, "log"), "utf8"), /^before\n7\n/);
});
