import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "zeropoint";

const zp = await load();
const ids = (steps) => steps.map((step) => step.id);
const likes = (diagnosis) => diagnosis.matches.map((match) => match.like);

test("quantize gives a plain tensor that carries its parameters", () => {
  assert.deepEqual(zp.quantize([-1, 0, 1, 2], { scale: 0.1, zeroPoint: 10, dtype: "uint8" }), {
    dtype: "uint8",
    scale: 0.1,
    zeroPoint: 10,
    axis: null,
    blockSize: 0,
    floatZeroPoint: false,
    quantMin: 0,
    quantMax: 255,
    clampMin: 0,
    clampMax: 255,
    shape: [4],
    codes: Uint8Array.of(0, 10, 20, 30),
  });
});

test("each dtype comes back in its own typed array", () => {
  const codes = (dtype) => zp.quantize([-1e10, 1e10], { scale: 1, dtype }).codes;
  assert.deepEqual(codes("torch.qint8"), Int8Array.of(-128, 127));
  assert.deepEqual(codes("int4"), Int8Array.of(-8, 7));
  assert.deepEqual(codes("uint16"), Uint16Array.of(0, 65535));
  assert.deepEqual(codes("int16"), Int16Array.of(-32768, 32767));
  assert.deepEqual(codes("int32"), Int32Array.of(-(2 ** 31), 2 ** 31 - 1));
});

test("nested arrays, typed arrays and parsed text are the same tensor", () => {
  const options = { scale: [1, 2], axis: 0 };
  const expected = Uint8Array.of(2, 4, 3, 4);
  assert.deepEqual(
    zp.quantize(
      [
        [2, 4],
        [6, 8],
      ],
      options,
    ).codes,
    expected,
  );
  assert.deepEqual(
    zp.quantize(Float64Array.of(2, 4, 6, 8), { ...options, shape: [2, 2] }).codes,
    expected,
  );
  assert.deepEqual(zp.quantize(zp.readTensor("2 4\n6 8"), options).codes, expected);
  assert.deepEqual(zp.quantize(4, { scale: 2 }).shape, []);
  assert.deepEqual(zp.quantize([[], []]).shape, [2, 0]);
  assert.deepEqual(zp.dequantize(zp.quantize([])), new Float32Array());
});

test("parameters survive the trip through JavaScript, both ranges too", () => {
  const params = zp.calibrate([0, 1], { reduceRange: true });
  assert.deepEqual([params.quantMax, params.clampMax], [127, 255]);
  assert.deepEqual(zp.params(params), params);
  assert.deepEqual(zp.quantize([1.5], params).codes, Uint8Array.of(190));
});

test("codes change in place, per channel too", () => {
  const tensor = zp.fromCodes(
    [
      [1, 2],
      [3, 4],
    ],
    { dtype: "int8", scale: [0.5, 2], axis: 0 },
  );
  zp.setCode(tensor, [1, 0], -5);
  zp.flipBit(tensor, 0, 7);
  assert.deepEqual(zp.dequantize(tensor), Float32Array.of(-63.5, 1, -10, 8));
  assert.equal(zp.groupOf(tensor, [1, 1]), 1);
});

test("the rest of the affine family", () => {
  assert.deepEqual(
    zp.fakeQuantize([0.7, -3], { scale: 0.5, zeroPoint: 2 }),
    Float32Array.of(0.5, -1),
  );
  assert.deepEqual(
    zp.dynamicQuantize([-127, 128, 0.5], { like: "onnxruntime" }).codes,
    Uint8Array.of(0, 255, 127),
  );
  const blocks = { scale: [1, 2, 3, 4], zeroPoint: [1, 2, 3, 4], blockSize: 2 };
  assert.deepEqual(
    zp.dequantize(Array(8).fill(9), blocks),
    Float32Array.of(8, 8, 14, 14, 18, 18, 20, 20),
  );
  const nibbles = zp.fromCodes([-8, 7, -1], { dtype: "int4", scale: 2 });
  assert.deepEqual(zp.packCodes(nibbles), Uint8Array.of(0x78, 0x0f));
  assert.deepEqual(zp.unpackCodes(Uint8Array.of(0x78, 0x0f), nibbles), nibbles);
  assert.deepEqual(zp.multiply(nibbles, 1.5), { ...nibbles, scale: 3 });
  assert.deepEqual(zp.convert(nibbles, "uint4").codes, Uint8Array.of(0, 15, 7));
});

test("what is implied is taken: a dtype, a method, and the order of nested scales", () => {
  assert.deepEqual(zp.dequantize(Int8Array.of(-3), { scale: 2 }), Float32Array.of(-6));
  assert.equal(zp.calibrate([0, 255, 510, 765, 1e6], { percentile: 75 }).scale, 3);
  const blocks = { scale: [[1], [2]], blockSize: 2 };
  assert.deepEqual(
    zp.quantize(
      [
        [2, 4],
        [2, 4],
      ],
      blocks,
    ).codes,
    Uint8Array.of(2, 4, 1, 2),
  );
});

test("an observer streams batches", () => {
  const observer = zp.observer({ method: "moving-average", averagingConstant: 0.5 });
  observer.observe([0, 255]);
  observer.observe([0, 765]);
  assert.equal(observer.params().scale, 2);
  assert.equal(
    observer.explain().find((step) => step.id === "average_max").worked,
    "255 + 0.5 × (765 − 255)",
  );
  observer.dispose();
});

for (const kernel of zp.kernels) {
  test(`${kernel} multiplies packed weights exactly`, async () => {
    const own = await load({ kernel });
    assert.equal(own.kernel, kernel);
    const weights = own.packWeights(Int8Array.of(127, -128, 127, -128), { shape: [2, 2] });
    assert.deepEqual(
      own.matmul(Uint8Array.of(255, 255), weights, { shape: [1, 2] }),
      Int32Array.of(64770, -65280),
    );
    const offset = own.packWeights(Uint8Array.of(1, 2, 3, 4), {
      shape: [2, 2],
      layout: "NxK",
      zeroPoint: [1, 5],
    });
    // (−3 + 1)(1 − 1) + (4 + 1)(2 − 1), and (−3 + 1)(3 − 5) + (4 + 1)(4 − 5).
    assert.deepEqual(
      own.matmul(Int8Array.of(-3, 4), offset, { shape: [1, 2], zeroPoint: -1 }),
      Int32Array.of(5, -1),
    );
  });
}

test("results can go into the caller's array, and outlive a growing memory", () => {
  const out = new Uint8Array(2);
  assert.equal(zp.quantize([1, 2], { scale: 0.5, out }).codes, out);
  const kept = zp.dequantize(out, { scale: 0.5 });
  zp.quantize(new Float32Array(1 << 24), { scale: 1 });
  assert.deepEqual([out, kept], [Uint8Array.of(2, 4), Float32Array.of(1, 2)]);
});

test("a layer runs, explains itself and names the rule", () => {
  const input = zp.fromCodes([[255, 255]], { zeroPoint: 144 });
  const options = {
    weight: zp.fromCodes([[114, 113]], { dtype: "int8" }),
    input,
    output: {},
    like: "fbgemm",
  };
  const layer = zp.linear({ ...options, saturatePairs: true });
  assert.deepEqual(layer.run(input).codes, Uint8Array.of(79));
  assert.deepEqual(zp.linear(options).accumulate(input).values, Int32Array.of(111 * 227));
  const { terms, pairs } = layer.explain(input, [0, 0]);
  assert.deepEqual(terms[1], { input: 255, weight: 113, product: 28815, runningSum: 57885 });
  assert.deepEqual(pairs, [{ first: 0, exact: 57885, kept: 32767 }]);
  assert.deepEqual(layer.diagnose(input, 79).matches[1], {
    like: "fbgemm",
    saturatePairs: true,
    unfused: false,
  });
});

test("a convolution pads with the zero point, and a dynamic Linear follows its engine", () => {
  const input = zp.fromCodes([13], { shape: [1, 1, 1, 1], zeroPoint: 10 });
  const weight = zp.fromCodes(Array(9).fill(1), { shape: [1, 1, 3, 3], dtype: "int8" });
  assert.deepEqual(
    zp.conv2d({ weight, input, output: {}, padding: 1 }).run(input).codes,
    Uint8Array.of(3),
  );
  const dynamic = (like) =>
    zp.dynamicLinear({ weight: zp.fromCodes([[0, 0, 1]], { dtype: "int8" }), like });
  assert.deepEqual(dynamic("qnnpack").run([-1, 254, 0.5]).values, Float32Array.of(0));
  assert.deepEqual(dynamic("fbgemm").run([-1, 254, 0.5]).values, Float32Array.of(1));
  assert.ok(likes(dynamic("fbgemm").diagnose([-1, 254, 0.5], [0])).includes("qnnpack"));
});

test("requantization shows TFLite's integers", () => {
  const options = { output: { dtype: "int8", scale: 4 }, like: "tflite" };
  assert.deepEqual(zp.requantize([1, 5, 10, -6], options).codes, Int8Array.of(1, 2, 3, -2));
  assert.equal(
    zp.explainRequantize([5], 0, options).find((step) => step.id === "fixed_point").result.value,
    2 ** 30,
  );
  assert.deepEqual(likes(zp.diagnoseRequantize([1, 5, 10, -6], [0, 1, 3, -1], options)), [
    "tflite-single",
  ]);
});

test("a network is quantized and compared with its floats", () => {
  const layers = [{ kind: "linear", weight: [[1, -1]] }, { kind: "sigmoid" }];
  const network = zp.quantizeNetwork(layers, { calibration: [[[3, 7]]] });
  assert.equal(network.activations.outputs[0].zeroPoint, 127);
  assert.deepEqual(network.weight(0).codes, Int8Array.of(127, -127));
  // 256 / (1 + e^4) is 4.6.
  assert.deepEqual(network.run([[3, 7]]).codes, Uint8Array.of(5));
  assert.deepEqual(
    network.compare([[3, 7]]).map((report) => report.kind),
    ["linear", "sigmoid"],
  );
  network.dispose();
});

test("steps and slips are data", () => {
  const options = { scale: 0.5, zeroPoint: 1, dtype: "int8" };
  const steps = zp.explainQuantize(4, options);
  assert.deepEqual(ids(steps), ["scale", "round", "shift", "clamp", "bits", "dequantize", "error"]);
  assert.deepEqual(steps[2].result, { symbol: "n", value: 9, precision: "integer", text: "9" });
  assert.deepEqual(ids(zp.diagnoseQuantize([4, 6, 8], [3, 4, 5], options).slips), [
    "multiply-by-scale",
  ]);
});

test("a number is written in the fewest digits that identify it", () => {
  const fewest = (value, round) => {
    for (let digits = 1; ; digits++) {
      const near = Number(value.toPrecision(digits));
      if (round(near) === value) return near;
    }
  };
  // Every size down to the subnormals, with few digits and with many.
  for (let n = 1; n <= 4000; n++) {
    const value = Number((Math.sin(n) * 10 ** (4 - (n % 48))).toPrecision(1 + (n % 17)));
    assert.equal(Number(zp.formatNumber(value, "float64")), value);
    const single = Math.fround(value);
    assert.equal(Number(zp.formatNumber(single)), fewest(single, Math.fround) + 0, `${single}`);
  }
});

test("a bias may come as a tensor with a shape", () => {
  const bias = { shape: [2], values: [20, 60] };
  // (40 + 20) / 4 and (80 + 60) / 4
  const { codes } = zp.requantize([40, 80], { bias, output: { scale: 4 } });
  assert.deepEqual([...codes], [15, 35]);
});
