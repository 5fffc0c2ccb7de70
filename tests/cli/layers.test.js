import assert from "node:assert/strict";
import { test } from "node:test";
import { folderWith, hasFields, json, matchesOf, refuses, shell, text } from "./cli.js";

test("matmul takes zero points on both sides", () => {
  // [[0, 1], [2, 3]] × [[5, 5], [7, 7]]
  const words = `matmul "[[1, 2], [3, 4]]" "[[5, 6], [7, 8]]" --a-zero-point 1 --b-zero-point 0,1`;
  const result = json(`${words} --trace 1,0`);
  assert.deepEqual(result.accumulators.flat(), [7, 7, 31, 31]);
  assert.deepEqual(result.steps[0].terms[1], { input: 4, weight: 7, product: 28, running_sum: 43 });
  refuses(`matmul "[[1, 2]]" "[[1, 2]]"`, /\[1, 2\]/);
  refuses("matmul 1,2 3,4 --b-zero-point 1,2", /one for each column/);
  refuses("matmul 1 128", /B: .*128/);
});

test("matmul is exact unless pairs are asked to saturate", () => {
  assert.deepEqual(json("matmul 255,255 127,127").accumulators, [[64770]]);
  const clipped = json("matmul 255,255 127,127 --saturate-pairs --steps");
  assert.deepEqual(clipped.accumulators, [[32767]]);
  assert.deepEqual(clipped.steps[0].pairs, [{ first: 0, exact: 64770, kept: 32767 }]);
  assert.match(text("matmul 255,255 127,127 --saturate-pairs --steps"), /64770 +32767 +32003/);
  assert.ok(matchesOf(json("matmul 255,255 127,127 --expect 32767")).includes("fbgemm+saturate"));
});

test("every kernel can be forced", () => {
  const { available } = json("kernels");
  assert.equal(available.at(-1), "scalar");
  for (const kernel of available) {
    const env = { ZEROPOINT_KERNEL: kernel };
    assert.equal(json("kernels", { env }).selected, kernel);
    hasFields(json("matmul 255,255 -128,-128 --threads 2", { env }), {
      kernel,
      accumulators: [[-65280]],
    });
  }
  refuses("quantize 1", /abacus/, { env: { ZEROPOINT_KERNEL: "abacus" } });
});

test("requantize clamps, and rounds as each rule does", () => {
  assert.equal(json("requantize 10000 --output-scale 0.2").codes, 255);
  const quarter = "requantize 1,5,10,-6 --output-scale 4 --dtype int8";
  assert.deepEqual(json(`${quarter} --like tflite`).codes, [1, 2, 3, -2]);
  assert.deepEqual(json(`${quarter} --like tflite-single`).codes, [0, 1, 3, -1]);
  assert.deepEqual(matchesOf(json(`${quarter} --expect 1,2,3,-2`)), ["tflite"]);
  const fixed = "requantize 7984 --multiplier 1583594044 --shift -9";
  assert.equal(json(`${fixed} --like tflite-single`).codes, 11);
  assert.equal(json(`${fixed} --like tflite`).codes, 12);
  assert.deepEqual(matchesOf(json(`${fixed} --like qnnpack --expect 12`)), ["tflite"]);
  refuses(fixed, /rescales in floating point/);
});

test("requantize takes a bias in either form, and ReLU", () => {
  assert.deepEqual(json("requantize 1 --bias 0.25 --output-scale 2").codes, 1);
  assert.deepEqual(json("requantize 1 --bias 0.25 --output-scale 2 --like qnnpack").codes, 0);
  const integer = "--integer-bias 4,-8 --output-zero-point 10 --like onnxruntime";
  assert.deepEqual(json(`requantize 1,2 ${integer} --relu`).codes, [15, 10]);
  refuses(
    "requantize 1 --bias 5 --input-scale 0.5 --weight-scale 7.843e-10 --like qnnpack",
    /int32/,
  );
  refuses("requantize 1 --bias 1 --integer-bias 1", /give one of them/);
  refuses("requantize 2147483648", /2147483648/);
});

test("linear explains a saturated output", () => {
  const words = "linear 255,255 114,113 --input-zero-point 144";
  assert.deepEqual(json(words).codes, [255]);
  assert.deepEqual(json(`${words} --saturate-pairs`).codes, [79]);
  assert.ok(matchesOf(json(`${words} --expect 79`)).includes("fbgemm+saturate"));
});

test("linear takes a scale for each output, and --expect for the traced one", () => {
  const words = `linear 10,20 "[[1, 2], [3, 4]]" --weight-scale 1,0.5`;
  assert.deepEqual(json(words).codes, [50, 55]);
  assert.ok(matchesOf(json(`${words} --trace 1 --expect 55`)).includes("pytorch"));
});

test("one output channel can be per channel", () => {
  const tenth = Math.fround(0.1);
  const scales = `--input-scale ${tenth} --weight-scale ${tenth} --output-scale ${tenth}`;
  assert.deepEqual(json(`linear 2 1 --bias 0.03 ${scales}`).codes, [0]);
  assert.deepEqual(json(`linear 2 1 --bias 0.03 ${scales} --per-channel`).codes, [1]);
});

test("--expect goes on where the default rule refuses the input", () => {
  const words = "quantize -1,1 --symmetric --reduce-range";
  refuses(words, /reduce_range/);
  const { status, stdout } = shell(`zeropoint ${words} --expect 9,9 --json`);
  assert.equal(status, 1);
  assert.ok(JSON.parse(stdout).refusals.some(({ like }) => like === "pytorch"));
});

test("dynamic linear gives real values", () => {
  const words = "linear -1,254,0.5 0,0,1 --dynamic";
  assert.deepEqual(json(`${words} --like fbgemm`).values, [1]);
  assert.deepEqual(json(`${words} --like qnnpack`).values, [0]);
  refuses(`${words} --output-scale 2`, /--output-scale does not go with --dynamic/);
  refuses("linear 1 1 --reduce-range", /--dynamic/);
});

test("conv2d pads with the zero point", () => {
  const words = `conv2d "[[[[11, 12], [13, 14]]]]" "[[[[1, 1], [1, 1]]]]" --input-zero-point 10`;
  assert.deepEqual(json(`${words} --padding 1`).codes.flat(3), [1, 3, 2, 4, 10, 6, 3, 7, 4]);
  assert.deepEqual(json(`${words} --padding 1 --stride 2`).codes.flat(3), [1, 2, 3, 4]);
  assert.deepEqual(json(`${words} --padding 0,1,0,0`).codes, [[[[4, 10]]]]);
  refuses(`${words} --padding 1,2,3`, /--padding: /);
});

test("network reads weights beside its file and reports each layer", (context) => {
  // The greatest weight, 127.5, makes the weights' scale 1.
  const spec = {
    layers: [{ kind: "linear", weight: "w.csv", bias: [1, 0] }, { kind: "relu" }],
    activations: { input: { scale: 1 }, outputs: [{ scale: 1 }] },
    input: [[2, 1]],
  };
  const folder = folderWith(context, {
    "net.json": JSON.stringify(spec),
    "w.csv": "3,4\n0,-127.5",
  });
  const result = json(`network "${folder}/net.json"`);
  assert.deepEqual(result.codes, [[11, 0]]);
  assert.deepEqual(result.layers[0].weight.codes.flat(), [3, 4, 0, -128]);
  hasFields(result.layers[1], { kind: "relu", error: { max_abs: 0, rms: 0, sqnr_db: "inf" } });
  assert.deepEqual(json(`network "${folder}/net.json" --input "[[0, 0]]"`).codes, [[1, 0]]);
});

test("network calibrates, and pools with the kernel as its stride", () => {
  const batch = [[[[0, 1, 2, 127]]]];
  const spec = { layers: [{ kind: "max_pool", kernel_size: [1, 2] }, { kind: "flatten" }] };
  const result = json("network -", { input: JSON.stringify({ ...spec, calibration: [batch] }) });
  hasFields(result, { scale: 1, codes: [[1, 127]] });
});

test("network names the place of a mistake", () => {
  const refusesSpec = (spec, message) =>
    refuses("network -", message, { input: JSON.stringify(spec) });
  refusesSpec({ layers: [{ kind: "linear" }] }, /layers: item 0: the key "weight" is missing/);
  refusesSpec({ layers: [{ kind: "relu", stride: 2 }] }, /"stride" has no meaning here/);
  refusesSpec({ layers: [] }, /"calibration"/);
  refuses("network -", /line 1, column 2/, { input: "{" });
});
