// The commands of docs/hardware.md, as written.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { blocksOf, folderWithSamples } from "../manual/pages.js";
import { root, shell, text } from "./cli.js";

const blockWith = (word) => blocksOf("sh").find((block) => block.includes(word));

test("the Verilog bench passes on the export, and fails on a wrong weight", (t) => {
  const cwd = folderWithSamples(t);
  copyFileSync(join(root, "native/examples/linear_bench.v"), join(cwd, "linear_bench.v"));
  const run = shell(`set -e\n${blockWith("iverilog")}`, { cwd });
  assert.equal(run.status, 0, run.stdout + run.stderr);
  assert.match(run.stdout, /160 of 160 outputs match/);
  assert.doesNotMatch(run.stdout + run.stderr, /warning/i);

  const weight = join(cwd, "weight.hex");
  const flip = (word) => (parseInt(word, 16) ^ 64).toString(16);
  writeFileSync(weight, readFileSync(weight, "utf8").replace(/^[0-9a-f]{2}$/m, flip));
  assert.notEqual(shell("vvp bench", { cwd }).status, 0);
});

test("the C file passes its self-test", (t) => {
  const cwd = folderWithSamples(t);
  text("export digits.tflite -o digits.c", { cwd });
  const run = shell(blockWith("ZP_SELF_TEST"), { cwd });
  assert.deepEqual([run.status, run.stderr], [0, ""]);
});
