// The files and their truth come from the frameworks: see tests/frameworks/models/unusual_files.py.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, json, refuses, root, text } from "./cli.js";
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
