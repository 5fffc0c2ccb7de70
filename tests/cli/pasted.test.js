// What people paste from other tools, and what their own ports get wrong.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWithSamples } from "../manual/pages.js";
import { folderWith, hasFields, json, matchesOf, refuses, text } from "./cli.js";

test("a scale may come with its zero point, as TFLite and Netron print them", (context) => {
  const details = `[{'name': 'x', 'index': 0, 'shape': array([1, 2], dtype=int32), 'dtype': <class 'numpy.int8'>,
    'quantization': (0.003921568859368563, -128), 'quantization_parameters': {'scales': array([0.00392157], dtype=float32),
    'zero_points': array([-128], dtype=int32), 'quantized_dimension': 0}, 'sparsity_parameters': {}}]`;
  const cwd = folderWith(context, { "details.txt": details });
  hasFields(json("quantize 1 --scale details.txt", { cwd }), {
    dtype: "int8",
    scale: 0.003921568859368563,
    codes: 127,
  });
  hasFields(json("quantize 1 --scale '(0.5, 3)'"), { scale: 0.5, zero_point: 3, codes: 5 });
  hasFields(json("quantize 1 --scale '-1 ≤ 0.0078125 * (q - 128) ≤ 0.99'"), { zero_point: 128 });
  assert.deepEqual(json("quantize 1,1 --scale '(0.5, 1)' --axis 0").codes, [2, 1]);
  refuses("quantize 1 --scale 1 --zero-point -128", /add --dtype int8/);
});

test("our own hex export reads back, and bare words do with --radix", (context) => {
  const cwd = folderWithSamples(context, { "words.hex": "ff\nfe\n10\n" });
  for (const array of ["weight", "bias"]) {
    const words = `export mlp.pt --layer linear4 --array ${array}`;
    const [hex, npz] = ["hex", "json"].map((format) =>
      text(`${words} -o out.${format} >/dev/null; cat out.${format}`, { cwd }),
    );
    const values = JSON.parse(npz)[`linear4.${array}`].flat().map(Math.fround);
    const read = json("op flatten - --dtype float32 --axis 0", {
      input: hex.replaceAll("\n", " \r\n"),
    }).values;
    assert.deepEqual(read.flat().map(Math.fround), values);
  }
  refuses("dequantize words.hex --scale 1", /--radix 16/, { cwd });
  assert.deepEqual(
    json("dequantize words.hex --scale 1 --dtype int8 --radix 16", { cwd }).values,
    [-1, -2, 16],
  );
});

test("each array of a hex export of several reads back by its name", (context) => {
  const cwd = folderWithSamples(context);
  const words = "export digits.tflite --layer 1_conv_2d --rename conv";
  text(`${words} -o all.hex`, { cwd });
  const arrays = JSON.parse(text(`${words} -o all.json >/dev/null; cat all.json`, { cwd }));
  for (const name of ["conv.weight", "conv.bias", "conv.shift", "conv.golden_output"]) {
    const read = json(`dequantize all.hex:${name} --scale 1 --dtype int32`, { cwd });
    assert.deepEqual(read.values.flat(4), arrays[name].flat(4).map(Math.fround), name);
  }
  // A double takes two words.
  const { scale } = json("quantize 1 --scale all.hex:conv.input_scale", { cwd });
  assert.equal(scale, arrays["conv.input_scale"]);
  refuses("quantize all.hex", /several arrays: conv.weight, .*FILE.hex:conv.weight/, { cwd });
  refuses("quantize all.hex:weights", /no array "weights": it holds conv.weight/, { cwd });
  const input = readFileSync(join(cwd, "all.hex"), "utf8").replace(/\w+\n$/, "");
  refuses("quantize -", /may be cut short/, { input });
});

test("a port with no bias, or with a 16-bit multiplier, is told so", () => {
  const slipsOf = (words, expected) =>
    json(`requantize ${words} --expect ${expected}`, { status: 1 }).slips.map(({ id }) => id);
  const scales = "--input-scale 1 --weight-scale 1 --output-zero-point 0";
  assert.deepEqual(slipsOf(`40,80 ${scales} --output-scale 4 --bias 20,60`, "10,20"), ["no-bias"]);
  // 1 / 1000.3 is 16772.18 / 2^24, so 16772 takes 200562 to 200.4997, and not to 200.5018.
  const short = slipsOf(`200562,1000 ${scales} --output-scale 1000.3`, "200,1");
  assert.ok(short.includes("short-multiplier"));
});

test("calibrate takes an archive of batches, and finds the rule behind a scale", (context) => {
  const cwd = folderWithSamples(context);
  text("run digits.tflite seven.csv --until 0_quantize --dump batches.npz", { cwd });
  // The pixels run from 0 to 1, and their codes from −128 to 127.
  hasFields(json("calibrate batches.npz", { cwd }), { scale: 1, zero_point: 128 });
  // PyTorch spreads a symmetric range over 255 steps, and the others over 254.
  const found = matchesOf(json("calibrate -1,0.5 --symmetric --dtype int8 --expect 1/127"));
  assert.ok(found.includes("tflite") && !found.includes("pytorch"));
  refuses("network mlp.pt", /is a model file.*zeropoint run/, { cwd });
});

test("a layer says when another of its framework's engines gives other codes", (context) => {
  const cwd = folderWithSamples(context);
  const input = Array.from({ length: 64 }, (_, row) =>
    Array.from({ length: 32 }, (_, at) => (row * 37 + at * 11) % 128),
  );
  const under = (like) =>
    json(`layer mlp.pt linear1 - --input-scale 0.05 --input-zero-point 64 ${like}`, {
      cwd,
      input: JSON.stringify(input),
    });
  assert.notDeepEqual(under("--like qnnpack").codes, under("").codes);
  assert.match(under("").notes.join(), /differ under the rule .*qnnpack/);
  assert.doesNotMatch(under("--like fbgemm").notes.join(), /differ under/);
});

test("the values of public reports come out", () => {
  const sum =
    "op add 158 136 --input-scale 0.040562574,0.088816032 --input-zero-point 112,126 --output-scale 0.090296358 --output-zero-point 124";
  assert.equal(json(`${sum} --like fbgemm`).codes, 154);
  assert.equal(json(`${sum} --like qnnpack`).codes, 155);
  const softmax = "op softmax 127,-128,-128,-128 --dtype int8 --input-scale 0.1";
  assert.equal(json(softmax).codes[0], 127);
  assert.match(
    text(`${softmax} --like onnxruntime --output-scale 1/256 --output-zero-point -128 --trace 0`),
    /Wrap around.* = -128/,
  );
  const joined = "op concat [10] [200] --like onnxruntime --input-scale 0.05 --output-scale 1/255";
  assert.deepEqual(json(joined).codes, [127, 255]);
});
