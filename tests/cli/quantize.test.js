import assert from "node:assert/strict";
import { test } from "node:test";
import { hasFields, json, matchesOf, refuses, text } from "./cli.js";

const { fround } = Math;

test("quantize gives every documented field", () => {
  hasFields(json(`quantize "[4, 6, 8]" --scale 0.5 --zero-point 1 --dtype int8`), {
    like: "pytorch",
    dtype: "int8",
    shape: [3],
    axis: null,
    scale: 0.5,
    zero_point: 1,
    quant_min: -128,
    quant_max: 127,
    clamp_min: -128,
    clamp_max: 127,
    codes: [9, 13, 17],
    dequantized: [4, 6, 8],
  });
  hasFields(json("quantize -1,0,1,2 --scale 0.1 --zero-point 10"), {
    codes: [0, 10, 20, 30],
    dequantized: [-1, 0, 1, 2],
  });
});

test("JSON has exact floats, and integers without a point", () => {
  assert.equal(json("dequantize 9 --scale 0.1").values, fround(9 * fround(0.1)));
  assert.match(text("quantize 1 --scale 1 --zero-point 3 --json"), /"zero_point": 3,/);
  assert.deepEqual(json("dequantize -9,9 --scale 3e38 --dtype int8").values, ["-inf", "inf"]);
});

test("the rule decides a near tie, and is printed", () => {
  assert.equal(json("quantize 2.25 --scale 0.3").codes, 8);
  assert.equal(json("quantize 2.25 --scale 0.3 --like onnxruntime").codes, 7);
  assert.match(text("quantize 2.25 --scale 0.3 --like onnxruntime"), /^Rule +onnxruntime/);
  refuses("quantize 1 --like caffe", /caffe.*pytorch.*onnxruntime/);
});

test("huge values saturate and NaN becomes the zero point", () => {
  const { codes } = json("quantize -inf,4294967296,nan --scale 0.5 --zero-point 1");
  assert.deepEqual(codes, [0, 255, 1]);
});

test("channels and blocks", () => {
  hasFields(
    json(`quantize "[[2, 4], [2, 4]]" --scale 1,2 --zero-point -1,1 --axis 0 --dtype int8`),
    {
      axis: 0,
      scale: [1, 2],
      zero_point: [-1, 1],
      codes: [
        [1, 3],
        [2, 3],
      ],
    },
  );
  const blocks = "--scale 1,2,3,4 --zero-point 1,2,3,4 --block-size 2";
  const { values } = json(`dequantize 9,9,9,9,9,9,9,9 ${blocks}`);
  assert.deepEqual(values, [8, 8, 14, 14, 18, 18, 20, 20]);
  refuses(
    `quantize "[[1, 2, 3], [4, 5, 6]]" --scale "[[1, 1], [1, 1], [1, 1]]" --block-size 1`,
    /\[2, 3\].*\[3, 2\]/,
  );
});

test("a float zero point goes in before rounding", () => {
  assert.equal(json("quantize 0.5 --scale 1 --zero-point 1").codes, 1);
  assert.equal(json("quantize 0.5 --scale 1 --zero-point 1 --float-zero-point").codes, 2);
});

test("calibration, with and without a reduced range", () => {
  hasFields(json("quantize -1,1"), { scale: fround(2 / 255), zero_point: 127 });
  hasFields(json("quantize 1.5 --calibrate-on 0,1 --reduce-range"), {
    codes: 190,
    quant_max: 127,
    clamp_max: 255,
  });
  hasFields(json("quantize 200 --scale 1 --quant-max 127"), { codes: 127, clamp_max: 127 });
});

test("calibrate streams batches", () => {
  hasFields(json("calibrate 0,100 -55,200"), { scale: 1, zero_point: 55 });
  hasFields(json(`calibrate "[0, 255]" "[0, 765]" --averaging-constant 0.5`), {
    method: "moving-average",
    scale: 2,
  });
  assert.equal(json("calibrate 0,1 --eps 0.5").scale, 0.5);
  assert.equal(json("calibrate 0,1 --steps").calibration[0].steps.at(-1).id, "zero_point");
  refuses("calibrate 1,2 3,inf", /batch 2: .*inf/);
});

test("dynamic and fake quantization", () => {
  assert.deepEqual(json("quantize -127,128,0.5 --dynamic --like onnxruntime").codes, [0, 255, 127]);
  assert.deepEqual(json("quantize 0.3,-1,900 --scale 0.5 --fake").values, [0.5, 0, 127.5]);
});

test("packed codes have the first in the low nibble", () => {
  assert.deepEqual(json("quantize 1,2,3 --scale 1 --dtype uint4 --pack").packed, [0x21, 0x03]);
  const { values } = json("dequantize 0x21,0x03 --packed --shape 1,3 --dtype uint4 --scale 1");
  assert.deepEqual(values, [[1, 2, 3]]);
});

test("multiply and convert keep the real values in step", () => {
  hasFields(json("multiply 0,20 4 --scale 0.5 --zero-point 10"), { scale: 2, codes: [0, 20] });
  hasFields(json("convert 0,255 --scale 0.5 --zero-point 10 --to int8"), {
    zero_point: -118,
    codes: [-128, 127],
    dequantized: [-5, 122.5],
  });
});

test("empty tensors work", () => {
  hasFields(json(`quantize "[[], []]" --steps`), { shape: [2, 0], codes: [[], []], scale: 1 });
  assert.deepEqual(json(`dequantize "[]" --scale 1`).values, []);
});

test("steps cover few values, or the first of many, or the one traced", () => {
  const { steps } = json("quantize 4,6 --scale 0.5 --zero-point 1 --steps");
  const codes = steps.map((value) => value.steps.find(({ id }) => id === "clamp").result.value);
  assert.deepEqual(codes, [9, 13]);

  const many = json(`quantize ${Array(20).fill(1).join()} --steps`);
  assert.equal(many.steps.length, 1);
  assert.match(many.notes.join(), /--trace/);

  const traced = json(`quantize "[[1, 2], [3, 4]]" --axis 0 --trace 1,0`);
  assert.deepEqual(traced.steps[0].index, [1, 0]);
  assert.equal(traced.calibration[0].group, 1);
  refuses("quantize 1,2 --trace 2", /--trace: /);
});

test("--expect names the rules, or the slip", () => {
  const found = json("quantize 2.25 --scale 0.3 --expect 7");
  assert.deepEqual(
    found.matches.find(({ like }) => like === "onnxruntime"),
    { like: "onnxruntime", saturate_pairs: false },
  );
  assert.ok(!matchesOf(found).includes("pytorch"));

  const slipped = json("quantize 4,6,8 --scale 0.5 --zero-point 1 --expect 3,4,5", { status: 1 });
  assert.deepEqual(slipped.matches, []);
  assert.ok(slipped.slips.some(({ id }) => id === "multiply-by-scale"));

  const missed = json("quantize 4,6,8 --scale 0.5 --expect 8,12,99", { status: 1 });
  hasFields(missed.closest, { index: 2, computed: 16, expected: 99 });
  assert.ok(matchesOf(json("dequantize 9 --scale 0.5 --expect 4.5")).includes("pytorch"));
});

test("bad parameters are refused", () => {
  refuses("quantize 1 --scale 0", /scale/);
  refuses("quantize 1 --scale -inf", /-inf/);
  refuses("quantize 1 --scale 1 --zero-point 256", /256/);
  refuses("quantize 1,2 --scale 1,2", /axis/);
  refuses("quantize 1,2 --axis 1", /axis/);
  refuses("quantize 1,2 --axis 0.5", /--axis: 0.5 is not a whole number/);
  refuses("quantize 1,nan", /nan/i);
  refuses("dequantize 1.5 --scale 1", /1\.5/);
  refuses("dequantize 1", /--scale is required/);
});

test("no option is ignored", () => {
  refuses("quantize 1 --zero-point 3", /--zero-point needs --scale/);
  for (const option of ["--method histogram", "--eps 1", "--dynamic"]) {
    refuses(`quantize 1 --scale 1 ${option}`, /--scale gives one/);
  }
  for (const command of ["quantize", "dequantize"]) {
    for (const option of ["--reduce-range", "--symmetric"]) {
      assert.match(json(`${command} 1 --scale 1 ${option}`).notes.join(), /changes no code/);
    }
  }
  refuses("quantize 1 --method histogram --percentile 99", /--method percentile/);
  refuses("quantize 1,2 --dynamic --axis 0", /--axis does not go with --dynamic/);
  refuses("quantize 1 --fake --pack", /--fake/);
  refuses("quantize 1 --scale 1 --scale 2", /--scale/);
  refuses("dequantize 1 --scale 1 --shape 1", /--packed/);
});

test("codes take the 8-bit type that their text states, and hex takes the dtype's sign", () => {
  for (const codes of [
    "'tensor([-1, 2], dtype=torch.int8)'",
    "'int8_t w[] = {0xFF, 0x02};'",
    "0xFF,0x02 --dtype int8",
  ]) {
    assert.deepEqual(json(`dequantize ${codes} --scale 0.5`).values, [-0.5, 1]);
  }
  assert.deepEqual(json("matmul 1,2 '[[0xFF], [0x80]]'").accumulators, [[-257]]);
  refuses("dequantize '[[1, 2], [300, 4]]' --scale 1", /code 300 .* at \[1, 0\]/);
});
