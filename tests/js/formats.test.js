import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadFormats } from "zeropoint/formats";
import { openModel } from "zeropoint/models";

const formats = await loadFormats();
const fixture = (name) => readFileSync(new URL(`../fixtures/low_bit/${name}`, import.meta.url));

test("a block is encoded, taken apart, edited and decoded", () => {
  const values = [-4, 1.4, ...Array(30).fill(0)];
  const tensor = formats.encode([values], { format: "q4_0" });
  assert.deepEqual([...tensor.packed.slice(0, 4)], [0x00, 0x38, 0x80, 0x8b]);
  assert.deepEqual([...formats.unpack(tensor).scale.values], [0.5]);
  assert.deepEqual(formats.explainDecode(tensor, [0, 16]).fields[0].bits, [
    { byte: 2, firstBit: 4, count: 4 },
  ]);
  formats.flipBit(tensor, [0, 1], 2);
  formats.setCode(tensor, 2, 7);
  const copy = formats.fromPacked(tensor.packed, { format: "Q4_0", shape: [1, 32] });
  assert.deepEqual([...formats.decode(copy).values.slice(0, 3)], [-4, 3.5, -0.5]);
  assert.equal(formats.explainEncode(values, 1, { format: "q4_0" }).at(-1).id, "error");
});

test("rules are found, and formats listed and ranked", () => {
  const { matches } = formats.diagnoseEncode([465], [NaN], { format: "float8_e4m3fn" });
  assert.equal(matches[0].like, "pytorch");
  assert.deepEqual(
    [...formats.levelsOf("float4_e2m1fn").slice(0, 8)],
    [0, 0.5, 1, 1.5, 2, 3, 4, 6],
  );
  assert.equal(formats.numberFormat("nvfp4").bitsPerValue, 4.5);
  assert.equal(formats.rankFormats([1, 0.31, -0.77])[0].format, "float16");
});

test("bad input to a format throws an Error that names it", () => {
  assert.throws(() => formats.encode([1], { format: "q4_0" }), /whole blocks/);
  assert.throws(() => formats.encode([1], { format: "nf4", blocksize: 64 }), /blocksize/);
  assert.throws(() => formats.decode({ format: "q4_0", shape: [32], packed: [1] }), /Uint8Array/);
  assert.throws(() => formats.encode([1]), /format/);
});

test("a GGUF larger than the module's memory opens in slices", async () => {
  const start = fixture("types.gguf");
  let taken = 0;
  const model = await openModel({
    size: 5 * 2 ** 30,
    read(offset, slice) {
      taken += slice.length;
      slice.fill(0).set(start.subarray(offset, offset + slice.length));
    },
  });
  const truth = await openModel(fixture("types.gguf.truth"));
  const expected = truth.values("values/q6_k.weight");
  assert.deepEqual(model.values("q6_k.weight"), expected);
  assert.equal(model.explainDecode("q6_k.weight", [1, 3]).value, expected.values[259]);
  assert.ok(taken < 1e7);
});

test("packing options reach the reader", async () => {
  const zeroPoints = async (options) =>
    (await openModel(fixture("gptq.safetensors"), options)).unpack("bits8.weight").zeroPoint.values;
  const [first, second] = [await zeroPoints(), await zeroPoints({ gptqVersion: 2 })];
  assert.deepEqual(
    second.map((zeroPoint) => zeroPoint + 1),
    first,
  );
});
