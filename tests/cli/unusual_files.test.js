// The files and their truth come from the frameworks: see tests/frameworks/models/unusual_files.py.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, json, refuses, root, text } from "./cli.js";
import { linear, safetensors } from "./export_support.js";
import { quoted } from "./models.js";

const cwd = join(root, "tests/fixtures/unusual");
const truth = JSON.parse(readFileSync(join(cwd, "truth.json"), "utf8"));
const on = (name, words) => json(words, { cwd, input: JSON.stringify(truth[name].input) });
const layerOf = (name) => json(`inspect ${name}`, { cwd }).layers.find(({ weight }) => weight).name;

function dequantized(context, name) {
  const file = join(folderWith(context), "out.json");
  text(`export ${name} --dequantize -o ${quoted(file)}`, { cwd });
  return JSON.parse(readFileSync(file, "utf8"));
}

for (const name of ["dead_channel.onnx", "float_weight.onnx", "stated_dtype.onnx"]) {
  test(`${name} gives ONNX Runtime's codes, as a layer and whole`, () => {
    // The layer quantizes the real values that its model does.
    const input = JSON.stringify(truth[name].input.map((row) => row.flat()));
    assert.deepEqual(
      json(`layer ${name} ${layerOf(name)} -`, { cwd, input }).codes,
      truth[name].output,
    );
    assert.deepEqual(on(name, `run ${name} -`).outputs[0].codes, truth[name].output);
  });
}

test("codes that are made from a float weight cannot be edited", () => {
  refuses(
    "edit float_weight.onnx --flip 'w[0,0]:1' -o /nowhere.onnx",
    /does not store these codes/,
    { cwd },
  );
});

test("where ONNX Runtime's padding goes negative, the result is not put down to it", () => {
  const name = "sparse_windows.onnx";
  const whole = on(name, `run ${name} -`);
  assert.notDeepEqual(whole.outputs[0].codes, truth[name].output);
  assert.equal(whole.exact, false);
  assert.match(on(name, `layer ${name} ${layerOf(name)} -`).notes.join(), /padding go negative/);
});

test("negative scales, scales of any shape, and NumPy's arrays all dequantize", (context) => {
  // JSON.parse keeps the sign of a zero, which does not matter here.
  const plain = (numbers) => JSON.parse(JSON.stringify(numbers));
  const { w } = dequantized(context, "negative_scales.onnx");
  assert.deepEqual(plain(w), plain(truth["negative_scales.onnx"].output));
  for (const name of ["scale_shapes.npz", "numpy.pt"]) {
    const arrays = dequantized(context, name);
    for (const [array, values] of Object.entries(truth[name])) {
      assert.deepEqual(arrays[array].flat().map(Math.fround), values.flat());
    }
  }
});

test("an export refuses integers that it cannot dequantize, and data that only repeats", (context) => {
  const output = `-o ${quoted(join(folderWith(context), "out.npz"))}`;
  refuses(`export no_scale.pt --dequantize ${output}`, /cannot dequantize fc.weight.qdata/, {
    cwd,
  });
  refuses(`export broadcast.pt ${output}`, /repeat their data/, { cwd });
});

test("a state dict's layer keeps qint8 where its input has it", () => {
  const options = "--input-scale 0.03125 --input-zero-point 0 --input-dtype int8 --like qnnpack";
  assert.deepEqual(on("qint8.pt", `layer qint8.pt 0 - ${options}`).codes, truth["qint8.pt"].output);
});

test("a convolution that may be transposed gets a note, and runs as one when told", () => {
  const name = "transposed.pt";
  const options = "--input-scale 0.0625 --input-zero-point 60 --stride 1 --padding 0";
  assert.match(on(name, `layer ${name} 0 - ${options}`).notes.join(), /0:op=conv_transpose2d/);
  const order = "quantize:scale=0.0625:zero_point=60,0:op=conv_transpose2d:stride=1:padding=0";
  assert.deepEqual(
    on(name, `run ${name} - --like qnnpack --order ${order}`).outputs[0].codes,
    truth[name].output,
  );
});

test("with a quantized layer unexamined, nothing is called safe", () => {
  const { verdicts, summary } = json("audit conv1d.pt", { cwd });
  assert.ok(
    verdicts.length > 0 && verdicts.every(({ safety }) => ["unknown", "unsafe"].includes(safety)),
  );
  assert.match(summary, /1 could not be examined/);
  assert.match(json("audit qat.pt", { cwd }).summary, /unknown/);
});

test("a pickled FX module's layer has its own name, and the one of its place in the pickle", () => {
  assert.equal(layerOf("fx_module.pt"), "0");
  const under = (name) =>
    json(`layer fx_module.pt ${name} 1,2,3,4 --input-scale 1 --input-zero-point 0`, { cwd });
  assert.deepEqual(under("0._modules.0"), under("0"));
});

test("ONNX that PyTorch wrote is audited by PyTorch's idea of reduce_range", () => {
  for (const name of ["reduced.pt", "reduced.onnx"]) {
    const { reduce_range: finding, evidence } = json(`audit ${name}`, { cwd });
    assert.equal(finding, "likely", name);
    assert.doesNotMatch(JSON.stringify(evidence), /narrows the weights/);
  }
});

for (const name of ["flattening.tflite", "kept_axes.tflite"]) {
  test(`FULLY_CONNECTED gives LiteRT's shape and codes in ${name}`, () => {
    const layer = on(name, `layer ${name} 0_fully_connected - --like tflite-float64`);
    assert.deepEqual(layer.codes, truth[name].output);
    assert.deepEqual(on(name, `run ${name} - --like litert`).outputs[0].codes, truth[name].default);
  });
}

test("a hybrid convolution takes a scale for each image", () => {
  const name = "hybrid_conv.tflite";
  const weightScales = [0.5, 0.25];
  for (const [like, expected] of [
    ["tflite", truth[name].output],
    ["tflite-xnnpack", truth[name].default],
  ]) {
    const run = on(name, `layer ${name} 0_conv_2d - --like ${like} --trace 2,0,1,1`);
    const values = run.accumulators.map((image, at) =>
      image
        .flat(2)
        .map(
          (sum, flat) =>
            Math.fround(sum * Math.fround(run.input.scale[at])) * weightScales[flat % 2],
        ),
    );
    assert.deepEqual(values.flat(), expected.flat(3).map(Math.fround));
    assert.equal(run.steps[0].steps.at(-1).result.value, run.accumulators[2][0][1][1]);
  }
});

test("absent values and empty lists mean what their formats say", () => {
  const sums = on("absent_values.onnx", "run absent_values.onnx -").outputs[0].values;
  assert.deepEqual(sums, truth["absent_values.onnx"].output);
  for (const name of ["empty_shape.tflite", "old_scalar.tflite"]) {
    assert.equal(on(name, `run ${name} -`).outputs[0].codes, truth[name].output);
  }
});

test("an option that changes the result is never ignored", () => {
  for (const [words, cause] of [
    ["row_bias.onnx [[1,2],[3,4]]", /bias differs from row to row/],
    ["old_broadcast.onnx [[1,2],[3,4]]", /broadcasts from a stated axis/],
    ["half_output.onnx 1,2", /its output is float16/],
    ["shifted_add.tflite 1,2", /pot_scale_int16/],
  ]) {
    refuses(`run ${words}`, cause, { cwd });
  }
});

test("scales whose place is in doubt are left out, with the reason", (context) => {
  const name = "doubtful_scales.npz";
  const { notes, tensors } = json(`inspect ${name}`, { cwd });
  for (const reason of [
    /"tiles.weight" were left out: scales of the shape \[2, 2\]/,
    /"permuted.weight" were left out: what "permuted.weight_g_idx"/,
    /"offset.weight" were left out: what "offset.weight_offset"/,
    /"crossed.weight" were left out: its zero points have the shape \[1, 4\]/,
  ]) {
    assert.match(notes.join(), reason);
  }
  assert.ok(tensors.some((tensor) => tensor.name === "tiles.weight"));
  assert.deepEqual(dequantized(context, name)["plain.weight"], truth[name]["plain.weight"]);
});

test("NumPy's arrays are read under pickle protocol 5, and one that cannot be is named", (context) => {
  const { rows, columns } = dequantized(context, "buffers.pt");
  assert.deepEqual({ rows, columns }, truth["buffers.pt"]);
  assert.match(json("inspect buffers.pt", { cwd }).notes.join(), /left out, such as "complex"/);
});

test("padding that gives millions of outputs gets its constants, and no golden vectors", (context) => {
  const file = join(folderWith(context), "out.json");
  const { notes } = json(`export vast_padding.onnx -o ${quoted(file)}`, { cwd });
  assert.match(notes.join(), /no golden vectors .*millions of outputs/);
  assert.ok(statSync(file).size < 10_000);
  // 0.5 × 0.5 / 0.5
  const arrays = JSON.parse(readFileSync(file, "utf8"));
  assert.deepEqual(arrays[`${layerOf("vast_padding.onnx")}.float_multiplier`], [0.5]);
});

test("an export judges its approximation on thousands of outputs", (context) => {
  const output = `-o ${quoted(join(folderWith(context), "out.npz"))}`;
  const name = "reduced.onnx";
  const { notes } = json(`export ${name} --layer ${layerOf(name)} ${output}`, { cwd });
  assert.ok(Number(/of (\d+) on random inputs/.exec(notes.join())[1]) >= 16_384);
});

test("a float weight before QuantizeLinear is audited", () => {
  assert.equal(json("audit float_weight.onnx", { cwd }).layers.length, 1);
});

test("a safetensors header may start with a space", () => {
  const plain = safetensors(linear("fc"));
  const spaced = Buffer.concat([plain.subarray(0, 8), Buffer.from(" "), plain.subarray(8)]);
  spaced.writeBigUInt64LE(plain.readBigUInt64LE() + 1n);
  const [layer] = json("inspect - --codes", { input: spaced }).layers;
  assert.deepEqual(layer.weight.codes.flat(), [1, -2, 3, -128, 127, 0]);
});

test("a .keras file is refused by name", () => {
  refuses("inspect model.keras", /is a Keras model.*convert it to TFLite/, { cwd });
});
