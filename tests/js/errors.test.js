import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { load } from "zeropoint";

const zp = await load();
const CLI = fileURLToPath(new URL("../../build/bin/zeropoint", import.meta.url));

function messageOf(call) {
  try {
    call();
  } catch (error) {
    assert.ok(error instanceof Error);
    return error.message;
  }
  return assert.fail("nothing was thrown");
}

const SHARED = [
  [/^scale 0 is not valid/, "quantize 1 --scale 0", () => zp.quantize(1, { scale: 0 })],
  [/^scale -0.5 is not valid/, "quantize 1 --scale -0.5", () => zp.quantize(1, { scale: -0.5 })],
  [/^scale inf is not valid/, "quantize 1 --scale inf", () => zp.quantize(1, { scale: Infinity })],
  [
    /^zero point 300 is outside/,
    "quantize 1 --scale 1 --zero-point 300",
    () => zp.quantize(1, { scale: 1, zeroPoint: 300 }),
  ],
  [
    /^got 2 scales, but axis 0/,
    "quantize 1,2,3 --scale 1,2 --axis 0",
    () => zp.quantize([1, 2, 3], { scale: [1, 2], axis: 0 }),
  ],
  [/^axis 3 does not exist/, "quantize 1,2 --axis 3", () => zp.quantize([1, 2], { axis: 3 })],
  [
    /^cannot multiply shape/,
    "matmul [[1,2]] [[1,2]]",
    () => zp.matmul(zp.fromCodes([[1, 2]]), zp.fromCodes([[1, 2]])),
  ],
  [/same length$/, "quantize [[1],[2,3]]", () => zp.readTensor("[[1],[2,3]]")],
  [/"two" is not a number/, "quantize [1,two]", () => zp.readTensor("[1,two]")],
  [/^the value nan at \[1\] is not finite/, "quantize 1,nan", () => zp.quantize([1, NaN])],
  [/^unknown rule "keras"/, "quantize 1 --like keras", () => zp.quantize(1, { like: "keras" })],
];

for (const [pattern, command, call] of SHARED) {
  test(`JavaScript has the command line's message for: ${command}`, () => {
    const message = messageOf(call);
    assert.match(message, pattern);
    const { status, stderr } = spawnSync(CLI, command.split(" "), { encoding: "utf8" });
    assert.equal(status, 2);
    assert.ok(stderr.trimEnd().endsWith(message), stderr);
  });
}

test("arrays are checked as text is", () => {
  assert.throws(() => zp.quantize([[1], [2, 3]]), /all rows must have the same length/);
  assert.throws(() => zp.quantize([1, "two"]), /"two" is not a number/);
  assert.throws(() => zp.quantize([1, "2"]), /text where numbers are needed/);
  assert.throws(() => zp.quantize([1, null]), /null/);
  assert.throws(() => zp.fromCodes([256]), /code 256 is not valid/);
  assert.throws(() => zp.fromCodes(Uint8Array.of(16), { dtype: "uint4" }), /code 16 is not valid/);
  assert.throws(() => zp.requantize([0.5], { output: {} }), /code 0.5 is not valid/);
});

test("no option is silently misread", () => {
  assert.throws(() => zp.quantize([1], { scale: 1, zero_point: 3 }), /it is written zeroPoint/);
  assert.throws(
    () => zp.quantize([1], { scale: "0.5" }),
    /scale "0.5" is not valid: it must be a number/,
  );
  assert.throws(() => zp.quantize([1], { zeroPoint: 3 }), /but no scale/);
  assert.throws(() => zp.quantize([1], { scale: 1, symmetric: true }), /one or the other/);
  assert.throws(() => zp.quantize([1], { axis: 0.5 }), /axis 0.5 is not valid/);
  assert.throws(
    () => zp.quantize([1], { scale: 1, out: new Int8Array(1) }),
    /Uint8Array of length 1/,
  );
  assert.throws(() => zp.packWeights([1], { shape: [1, 1] }), /Int8Array or a Uint8Array/);
});

test("an option that a call would ignore is refused", () => {
  const weights = zp.packWeights(Int8Array.of(1), { shape: [1, 1] });
  const saturating = { shape: [1, 1], saturatePairs: true };
  assert.throws(
    () => zp.matmul(Uint8Array.of(1), weights, saturating),
    /unknown option "saturatePairs"/,
  );
  assert.throws(() => zp.matmul(Uint8Array.of(1), Int8Array.of(1)), /packWeights/);
  assert.throws(() => zp.requantize([1], { output: { zero_point: 3 } }), /it is written zeroPoint/);
  assert.throws(() => zp.requantize([1], { output: 4 }), /got 4 where an object of options/);
  assert.throws(() => zp.quantize([1], 0.5), /got 0.5 where an object of options/);
  assert.throws(() => zp.dynamicQuantize([1], { axis: 0 }), /unknown option "axis"/);
  assert.throws(() => zp.quantize([1], { scale: 1, percentile: 90 }), /one or the other/);
  assert.throws(
    () => zp.quantize([1], { scale: 1, zeroPoint: ["3"] }),
    /zeroPoint "3" at position 0/,
  );
});

test("a float tensor has no scale", () => {
  assert.throws(() => zp.multiply({ shape: [1], values: [1] }, 2), /floats have no scale/);
  assert.throws(() => zp.dequantize([1]), /no scale/);
});

test("a refused edit changes nothing", () => {
  const tensor = zp.fromCodes([1, 2]);
  assert.throws(() => zp.setCode(tensor, 0, 256), /code 256 is not valid/);
  assert.throws(() => zp.setCode(tensor, 2, 0), /position 2 is outside/);
  assert.throws(() => zp.flipBit(tensor, 0, 8), /bit 8 does not exist/);
  assert.deepEqual(tensor.codes, Uint8Array.of(1, 2));
});

test("a handle belongs to one module, until it is disposed", async () => {
  const weights = zp.packWeights(Int8Array.of(1), { shape: [1, 1] });
  const multiply = (module) => module.matmul(Uint8Array.of(1), weights, { shape: [1, 1] });
  const other = await load();
  assert.throws(() => multiply(other), /another load/);
  weights.dispose();
  weights.dispose();
  assert.throws(() => multiply(zp), /disposed/);
});

test("errors leave the module usable, running out of memory too", () => {
  for (let i = 0; i < 5000; i++) {
    assert.throws(() => zp.quantize([1], { scale: 0 }));
  }
  const tall = zp.fromCodes([], { shape: [23170, 0] });
  assert.throws(() => zp.matmul(tall, zp.fromCodes([], { shape: [0, 23170] })), /out of memory/);
  assert.deepEqual(zp.quantize([1], { scale: 0.5 }).codes, Uint8Array.of(2));
});

test("data keeps its own shape", () => {
  const lender = zp.quantize([1, 2, 3, 4, 5, 6], { shape: [2, 3], scale: 0.5 });
  const tall = [
    [1, 2],
    [3, 4],
    [5, 6],
  ];
  assert.deepEqual(zp.quantize(tall, lender).shape, [3, 2]);
  assert.deepEqual([...zp.quantize([1, 2], lender).codes], [2, 4]);
  assert.throws(() => zp.quantize(tall, { shape: [2, 3] }), /shape \[3, 2\], but .* \[2, 3\]/);
});

test("a missing value is named by its index", () => {
  assert.throws(
    () =>
      zp.quantize([
        [1, 2],
        [null, 4],
      ]),
    /the value at \[1, 0\] is null/,
  );
});
