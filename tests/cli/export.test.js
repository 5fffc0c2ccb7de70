// Which arrays an export holds, and how its options choose them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hasFields, refuses } from "./cli.js";
import { exportedArrays, exportTo, linear, safetensors } from "./export_support.js";

const input = "--input-scale 0.5 --input-zero-point 10";
const oneLayer = safetensors(linear("fc"));
const twoLayers = safetensors([
  ...linear("fc"),
  ...linear("skewed", { zeroPoint: 3 }),
  ["skewed.input_scale", "F64", [], [0.5]],
  ["skewed.input_zero_point", "I32", [], [0]],
  ["table", "I8", [2], [4, -6]],
  ["table_scale", "F32", [], [0.5]],
]);

const namesOf = (arrays) => Object.keys(arrays).filter((name) => name !== "_meta");
const notesOf = (cwd, words) => exportTo(cwd, "out.json", words).report.notes.join("\n");

test("what the file lacks is left out, and a note says what would add the vectors", (context) => {
  const cwd = folderWith(context, { model: oneLayer });
  const { _meta, ...arrays } = exportedArrays(cwd, "model");
  assert.deepEqual(arrays, {
    "fc.weight": [
      [1, -2, 3],
      [-128, 127, 0],
    ],
    "fc.weight_scale": 0.25,
    "fc.weight_zero_point": 0,
    "fc.bias": [1.0625, -2],
    "fc.output_scale": 3,
    "fc.output_zero_point": 7,
  });
  assert.deepEqual(Object.keys(_meta.arrays), Object.keys(arrays));
  assert.match(notesOf(cwd, "model"), /no constants or golden vectors for fc: .*input.scale/);
});

test("the input's parameters add constants and golden vectors", (context) => {
  const cwd = folderWith(context, { model: oneLayer });
  // Less the zero point, the input is [20, 0, 10]. (50 + 9) / 24 is 2.46, and 2576 / 24 is 107.3.
  hasFields(exportedArrays(cwd, `model ${input} --input 30,10,20 --like tflite-single`), {
    "fc.input_scale": 0.5,
    "fc.input_zero_point": 10,
    "fc.golden_input": [30, 10, 20],
    "fc.golden_accumulators": [50, -2560],
    "fc.golden_output": [9, -100],
    "fc.integer_bias": [9, -16],
    "fc.multiplier": [1431655765, 1431655765],
    "fc.shift": [-4, -4],
    "fc.approximate_multiplier": undefined,
  });
});

test("the input's scale alone gives the constants, and no golden vectors", (context) => {
  const cwd = folderWith(context, { model: oneLayer });
  const command = "model --input-scale 0.5 --like tflite-single";
  hasFields(exportedArrays(cwd, command), {
    "fc.integer_bias": [9, -16],
    "fc.multiplier": [1431655765, 1431655765],
    "fc.shift": [-4, -4],
    "fc.input_zero_point": undefined,
    "fc.golden_output": undefined,
  });
  assert.match(notesOf(cwd, command), /no golden vectors for fc: .*input zero point/);
});

test("7984 with the multiplier 1583594044 and shift -9 is 11 or 12, by the rule", (context) => {
  // 1583594044 is 268 × 5908933.
  const model = safetensors([
    ["fc.weight", "I8", [1, 2], [127, 110]],
    ["fc.weight_scale", "F64", [1], [5908933 * 2 ** -30]],
    ["fc.weight_axis", "I32", [], [0]],
  ]);
  const cwd = folderWith(context, { model });
  const scales = `--input-scale ${268 * 2 ** -10} --output-scale 1`;
  const words = `model ${scales} --input-zero-point 0 --output-zero-point 0 --input 62,1`;
  for (const [rule, code] of Object.entries({ tflite: 12, "tflite-single": 11 })) {
    hasFields(exportedArrays(cwd, `${words} --like ${rule}`), {
      "fc.golden_accumulators": [7984],
      "fc.multiplier": [1583594044],
      "fc.shift": [-9],
      "fc.golden_output": [code],
    });
  }
});

test("a tensor that has the name of a layer's array is kept beside it", (context) => {
  const model = safetensors([...linear("fc"), ["fc.golden_output", "I8", [1], [42]]]);
  const arrays = exportedArrays(folderWith(context, { model }), `model ${input} --input 10,10,10`);
  hasFields(arrays, { "fc.golden_output": [7, 6], "fc.golden_output#2": [42] });
});

test("a seed fixes the golden input", (context) => {
  const cwd = folderWith(context, { model: oneLayer });
  const drawn = (seed) => exportedArrays(cwd, `model ${input} --seed ${seed}`)["fc.golden_input"];
  assert.deepEqual(drawn(1), drawn(1));
  assert.notDeepEqual(drawn(1), drawn(2));
});

test("--layer, --rename, --array and --dequantize choose what is written", (context) => {
  const cwd = folderWith(context, { model: twoLayers });
  const names = (words) => namesOf(exportedArrays(cwd, `model ${words}`));
  assert.deepEqual(names("--layer table"), ["table", "table_scale", "table_zero_point"]);
  assert.deepEqual(names("--layer fc --array bias --rename first"), ["first.bias"]);
  assert.deepEqual(names("--array skewed.golden_output"), ["skewed.golden_output"]);
  hasFields(exportedArrays(cwd, "model --dequantize"), {
    "skewed.weight": [
      [-0.5, -1.25, 0],
      [-32.75, 31, -0.75],
    ],
    "skewed.golden_output": undefined,
    table: [2, -3],
  });
});

test("--dequantize gives an int32 bias its real value", (context) => {
  const tensors = linear("fc").filter(([name]) => name !== "fc.bias");
  const cwd = folderWith(context, {
    model: safetensors([...tensors, ["fc.bias", "I32", [2], [9, -16]]]),
  });
  assert.deepEqual(exportedArrays(cwd, `model ${input}`)["fc.bias"], [9, -16]);
  assert.deepEqual(exportedArrays(cwd, `model ${input} --dequantize`)["fc.bias"], [1.125, -2]);
});

test("a layer that the rule refuses costs a note, unless it was asked for", (context) => {
  const cwd = folderWith(context, { model: twoLayers });
  assert.match(notesOf(cwd, "model --like onednn"), /for skewed: the weight zero point 3/);
  refuses("export model --like onednn --layer skewed -o x.h", /weight zero point 3/, { cwd });
  assert.ok("skewed.weight" in exportedArrays(cwd, "model --like onednn --layer skewed --plain"));
});

test("a refusal names its cause and leaves every file as it was", (context) => {
  const cwd = folderWith(context, { "model.safetensors": twoLayers, "old.h": "old" });
  const refusals = {
    [`-o old.h ${input}`]: /input scale, input zero point, but not which layer: .*fc, skewed/,
    "-o old.h --layer fc --input-scale -1": /scale -1 is not valid/,
    "-o old.h --layer fc --input 1,2,3": /input.scale/,
    [`-o old.h --layer fc ${input} --input 1,2`]: /shape \[2\]/,
    "-o old.h --layer table --stride 2": /table is a tensor/,
    "-o old.h --layer fcc": /"fcc"/,
    "-o old.h --layer fc --array weights": /no array "weights": it has fc.weight, /,
    "-o old.h --rename x": /only one layer/,
    "-o out.pt": /\.npz, \.safetensors/,
    "-o ./model.safetensors": /the model itself/,
    "": /-o/,
  };
  for (const [words, message] of Object.entries(refusals)) {
    refuses(`export model.safetensors ${words}`, message, { cwd });
  }
  assert.deepEqual(readdirSync(cwd).sort(), ["model.safetensors", "old.h"]);
  assert.deepEqual(readFileSync(join(cwd, "model.safetensors")), twoLayers);
  assert.equal(readFileSync(join(cwd, "old.h"), "utf8"), "old");
});
