// What each rule's name claims. The arithmetic itself is recorded in tests/fixtures/arithmetic.
import assert from "node:assert/strict";
import { test } from "node:test";
import { json, matchesOf, refuses } from "./cli.js";

test("LiteRT's default interpreter quantizes as PyTorch does, and TFLite Micro does not", () => {
  for (const [words, litert, micro] of [
    ["2.25 --scale 0.3", 8, 7],
    ["2.5 --scale 1", 2, 3],
  ]) {
    assert.equal(json(`quantize ${words} --like tflite-xnnpack`).codes, litert);
    assert.equal(json(`quantize ${words} --like tflite`).codes, micro);
  }
});

test("with a scale for each channel it divides, and the steps say so", () => {
  const words = "quantize 2.25,2.5 --scale 0.3,1 --axis 0 --like tflite-xnnpack";
  const { codes, steps } = json(`${words} --trace 0`);
  assert.deepEqual(codes, [7, 3]);
  assert.match(JSON.stringify(steps), /2\.25 \/ 0\.3/);
});

test("PyTorch's fused QAT observer has a symmetric scale of its own", () => {
  const words = "calibrate -1,0.5 --symmetric --dtype int8";
  assert.equal(json(`${words} --like pytorch-qat`).scale, 0.0078125);
  assert.deepEqual(matchesOf(json(`${words} --expect 0.0078125`)), ["pytorch-qat"]);
  assert.match(JSON.stringify(json(`${words} --like pytorch-qat --steps`)), /one more step below/);
});

test("where a framework parts from its rule, a note says so, and only there", () => {
  const signed = "--input-dtype int8";
  const dense = `conv2d [[[[1]],[[2]]]] [[[[1]],[[1]]]] ${signed}`;
  const eight = "1,2,3,4,5,6,7,8 --scale 1";
  const sparse = `conv2d [[[[1,2],[3,4]]]] [[[[1],[1]]]] ${signed}`;
  const grouped = "conv2d [[[[1]],[[2]],[[3]],[[4]]]] [[[[1]],[[1]]],[[[1]],[[1]]]] --groups 2";
  for (const [like, parting, agreeing, note] of [
    ["tflite-ruy", "quantize 1 --scale 1", "quantize 1,2 --scale 1,2 --axis 0", /no QUANTIZE/],
    ["tflite-ruy", `dequantize ${eight}`, "dequantize 1 --scale 1", /no DEQUANTIZE/],
    ["tflite-ruy", `${grouped} ${signed}`, dense, /grouped convolutions to ruy/],
    ["tflite-ruy", `linear 1,2 1,1 ${signed}`, `linear [[1],[2]] 1 ${signed}`, /single row/],
    [
      "tflite-xnnpack",
      "quantize 1 --scale 1 --dtype int16",
      `quantize ${eight} --dtype int16`,
      /no int16/,
    ],
    ["tflite-xnnpack", `${sparse} --stride 2`, sparse, /last window ends/],
    ["tflite-float64", dense, `linear 1,2 1,1 ${signed}`, /only in FULLY_CONNECTED/],
    ["tflite", "dequantize 1,2 --scale 1,2 --axis 0", `dequantize ${eight}`, /Micro's DEQUANTIZE/],
    ["tflite", "quantize 1,2 --dynamic", "quantize 1,2", /only within a hybrid layer/],
    ["onednn", `${grouped} --saturate-pairs`, grouped, /oneDNN pairs/],
  ]) {
    assert.match(json(`${parting} --like ${like}`).notes.join(), note);
    assert.deepEqual(json(`${agreeing} --like ${like}`).notes, [], agreeing);
  }
});

test("float8 is no dtype, and the error says what it is", () => {
  refuses("quantize 448,464 --dtype float8_e4m3fn", /a small float is a number format/);
});
