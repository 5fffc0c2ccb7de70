// tests/python holds the files that this writes against ONNX Runtime.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "zeropoint/models";
import { folderWithSamples } from "../manual/pages.js";
import { json, refuses, text } from "./cli.js";

const COMMAND = "quantize-model digits-float.onnx --calibrate-on";

test("a folder and the JavaScript package give the file that one array gives", async (t) => {
  const cwd = folderWithSamples(t);
  const read = (name) => readFileSync(join(cwd, name));
  text(`${COMMAND} digits.npy -o one.onnx`, { cwd });
  mkdirSync(join(cwd, "data"));
  for (const name of ["a.npy", "b.npy"]) {
    copyFileSync(join(cwd, "digits.npy"), join(cwd, "data", name));
  }
  assert.equal(json(`${COMMAND} data -o two.onnx`, { cwd }).samples, 128);
  assert.deepEqual(read("two.onnx"), read("one.onnx"));

  const model = await openModel(read("digits-float.onnx"));
  const digits = await openModel(read("digits.npy"));
  assert.deepEqual(Buffer.from(model.quantizeModel(digits.asDump()).bytes), read("one.onnx"));
  for (const handle of [digits, model]) handle.dispose();
});

test("a file with a layer left in floats opens and runs here", (t) => {
  const cwd = folderWithSamples(t);
  const skipped = "/depthwise/depthwise.0/Conv";
  const { layers } = json(`${COMMAND} digits.npy --skip ${skipped} -o part.onnx`, { cwd });
  assert.deepEqual(
    layers.filter((layer) => layer.is_skipped).map((layer) => layer.name),
    [skipped],
  );
  text("run part.onnx seven.csv -o out.csv", { cwd });
  const scores = readFileSync(join(cwd, "out.csv"), "utf8").trim().split(/[,\n]/).map(Number);
  assert.equal(scores.indexOf(Math.max(...scores)), 7);
});

test("data that does not fit is named, and nothing is written", (t) => {
  const cwd = folderWithSamples(t);
  mkdirSync(join(cwd, "empty"));
  refuses(`${COMMAND} empty -o out.onnx`, /empty/, { cwd });
  refuses(`${COMMAND} 1,2,3 -o out.onnx`, /shape/, { cwd });
  assert.equal(existsSync(join(cwd, "out.onnx")), false);
});
