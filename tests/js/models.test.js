import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { load } from "zeropoint";
import { openModel } from "zeropoint/models";
import { externalData, fixtureNames, readFixture, runOptions, truthOf } from "./modelFixtures.js";

const zp = await load();

async function open(t, content, options = { externalData: externalData() }) {
  const model = await openModel(
    typeof content === "string" ? readFixture(content) : content,
    options,
  );
  t.after(() => model.dispose());
  return model;
}

/** The recorded array of this name, as the API gives it without exporting. */
function readArray(model, name, isFloat) {
  const isStored = model.tensors.some((tensor) => tensor.name === name);
  const [, owner = name, kind] = (!isStored && /^(.*)_(scale|zero_point)$/.exec(name)) || [];
  const [, layerName = "", part] = /^(?:(.*)\.)?(input|weight|bias|output)$/.exec(owner) ?? [];
  const held = model.layers.find((layer) => layer.name === layerName)?.[part] ?? owner;
  if (!kind) return [...model.elements(held, 0, 1 << 24)];
  const params = typeof held === "string" ? model.params(held) : held;
  const numbers = [kind === "scale" ? params.scale : params.zeroPoint].flat();
  return isFloat ? numbers.map(Math.fround) : numbers;
}

test("there are fixtures of every framework", () => {
  const formats = new Set(fixtureNames.map((name) => truthOf(name).format));
  for (const format of ["pytorch", "pytorch-legacy", "torchscript", "onnx", "tflite"]) {
    assert.ok(formats.has(format), format);
  }
});

for (const name of fixtureNames) {
  test(`${name} reads and runs as in its framework`, async (t) => {
    const truth = truthOf(name);
    const model = await open(t, name);
    assert.equal(model.format, truth.format);

    for (const [array, { dtype, values }] of Object.entries(truth.arrays)) {
      const actual = readArray(model, array, dtype === "float32");
      // A zero point that all channels share may be recorded once.
      assert.deepEqual(values.length === 1 ? [...new Set(actual)] : actual, values, array);
    }
    for (const [layerName, expected] of Object.entries(truth.layers)) {
      const layer = model.layers.find((one) => one.name === layerName);
      assert.ok(layer, layerName);
      for (const key of ["op", "form"].filter((one) => one in expected)) {
        assert.equal(layer[key], expected[key], `${layerName}.${key}`);
      }
      for (const side of ["input", "output"]) {
        if (expected[side] === null) assert.equal(layer[side].scale, null);
        if (expected[side]?.scale) assert.equal(layer[side].scale, expected[side].scale);
      }
    }
    for (const { layer, input, output, options, result } of truth.runs) {
      const run = model.run(layer, input, runOptions(options));
      run.dispose();
      const actual = result === "codes" ? run.codes.codes : run[result].values;
      assert.deepEqual([run.shape, [...actual]], [output.shape, output.values], layer);
    }
    assert.ok(readFixture(name).equals(model.save()), "saving without a change changes nothing");
  });
}

describe("an open model", () => {
  const NAME = "onnx_qdq.onnx";
  const truth = truthOf(NAME);
  const gemm = truth.runs.find(({ layer }) => layer === "gemm");
  const weights = truth.arrays["gemm.weight"];

  test("gives tensors that the main module takes", async (t) => {
    const model = await open(t, NAME);
    const codes = model.codes("gemm.weight");
    assert.deepEqual([codes.shape, [...codes.codes]], [weights.shape, weights.values]);
    const [scale] = truth.arrays["gemm.weight_scale"].values;
    const expected = Float32Array.from(weights.values, (code) => code * scale);
    assert.deepEqual(zp.dequantize(codes), expected);
    assert.deepEqual(model.values("gemm.weight").values, expected);
  });

  test("traces an output to the weights in the file", async (t) => {
    const run = (await open(t, NAME)).run("gemm", gemm.input);
    t.after(() => run.dispose());
    const [, depth] = gemm.input.shape;
    const { terms, steps } = run.explain([1, 2]);
    const flat = gemm.output.shape[1] + 2;
    assert.equal(steps.find(({ id }) => id === "clamp").result.value, gemm.output.values[flat]);
    assert.deepEqual(
      terms.map(({ input }) => input),
      gemm.input.values.slice(depth, 2 * depth),
    );
    assert.deepEqual(
      terms.map(({ weight }) => weight),
      run.weightPositions([1, 2]).map((position) => weights.values[position]),
    );
    assert.ok(run.diagnose(gemm.output).matches.some(({ like }) => like === "onnxruntime"));
    assert.deepEqual(run.diagnose(gemm.output.values[flat] + 9, [1, 2]).matches, []);
  });

  test("takes an input's parameters from a quantized tensor", async (t) => {
    const model = await open(t, NAME);
    const params = { dtype: "int8", scale: 0.5, zeroPoint: 7 };
    const run = model.run("gemm", zp.fromCodes(gemm.input, params));
    run.dispose();
    assert.deepEqual([run.input.scale, run.input.zeroPoint], [0.5, 7]);
  });

  test("draws the same example from the same seed", async (t) => {
    const model = await open(t, NAME);
    const draw = (seed) => model.exampleInput("gemm", { seed, shape: [2, 36] });
    assert.deepEqual(draw(1).shape, [2, 36]);
    assert.deepEqual(draw(1), draw(1));
    assert.notDeepEqual(draw(1), draw(2));
  });

  test("saves a flipped bit and nothing else", async (t) => {
    const model = await open(t, NAME);
    const before = weights.values[5];
    const change = model.flipBit("gemm.weight", 5, 6);
    assert.deepEqual([change.index, change.oldCode, change.newCode], [[0, 5], before, before ^ 64]);

    const pieces = [];
    model.save((piece) => pieces.push(piece));
    const saved = Buffer.concat(pieces);
    const differences = [...readFixture(NAME)].map((byte, at) => byte ^ saved[at]).filter(Boolean);
    assert.deepEqual(differences, [64]);

    model.setCode("gemm.weight", [0, 5], before);
    assert.ok(readFixture(NAME).equals(model.save()));
  });

  test("counts the unsafe pairs of the recorded weights", async (t) => {
    const fractions = [];
    const audit = (await open(t, NAME)).audit({ onProgress: (part) => fractions.push(part) });
    const pairs = weights.values.flatMap((code, at) =>
      at % 2 ? [code + weights.values[at - 1]] : [],
    );
    const layer = audit.layers.find(({ name }) => name === "gemm");
    assert.equal(layer.pairs, pairs.length);
    assert.equal(layer.unsafePairs, pairs.filter((sum) => Math.abs(sum) > 128).length);
    assert.equal(audit.engines[0], "onnxruntime");
    assert.equal(fractions.at(-1), 1);
  });

  test("exports arrays that read back, and the framework's outputs as golden vectors", async (t) => {
    const model = await open(t, NAME);
    for (const format of ["npz", "safetensors"]) {
      const { bytes, arrays } = model.export({ format, layer: "gemm", input: gemm.input });
      const exported = await open(t, bytes);
      const read = (name) => [...exported.elements(name, 0, 1000)];
      assert.equal(exported.format, format);
      assert.ok(arrays.some(({ name }) => name === "gemm.weight"));
      assert.deepEqual(read("gemm.weight"), weights.values);
      assert.deepEqual(read("gemm.golden_output"), gemm.output.values);
    }
    const { arrays } = model.export({ format: "hex", layer: "gemm", array: "weight", rename: "w" });
    assert.deepEqual(
      arrays.map(({ name }) => name),
      ["w.weight"],
    );
  });

  test("refuses bad calls by name, and goes on working", async (t) => {
    const model = await open(t, NAME);
    assert.throws(() => model.codes("gemm.wieght"), /gemm\.wieght/);
    assert.throws(() => model.codes(3), /name 3 is not valid/);
    assert.throws(() => model.setCode("gemm.weight", 0, 128), /128/);
    assert.throws(() => model.flipBit("gemm.weight", [99, 0], 0), /99/);
    assert.throws(() => model.run("gemm", [[1, 2], [3]]), /row|length|ragged/);
    assert.throws(() => model.run("gemm", gemm.input, { input_scale: 1 }), /written inputScale/);
    assert.throws(() => model.export({ format: "xlsx" }), /unknown format "xlsx"/);
    assert.throws(() => model.audit({ progress: String }), /unknown option "progress"/);
    const fail = () => {
      throw new Error("the disk is full");
    };
    assert.throws(() => model.save(fail), /the disk is full/);
    assert.ok(readFixture(NAME).equals(model.save()));

    model.dispose();
    assert.throws(() => model.codes("gemm.weight"), /disposed/);
  });
});

describe("opening", () => {
  test("streams a Blob, with progress that only rises", async (t) => {
    const header = JSON.stringify({
      long: { dtype: "U8", shape: [20_000_000], data_offsets: [0, 20_000_000] },
    });
    const data = new Uint8Array(20_000_000).fill(7);
    data.set([1, 2, 3], data.length - 3);
    const blob = new Blob([BigUint64Array.of(BigInt(header.length)), header, data]);
    const fractions = [];
    const model = await open(t, blob, { onProgress: (part) => fractions.push(part) });
    assert.deepEqual([...model.elements("long", data.length - 4, 10)], [7, 1, 2, 3]);
    assert.ok(fractions.length > 3 && fractions.at(-1) === 1, fractions.join());
    assert.deepEqual(fractions, [...new Set(fractions)].sort());
    assert.ok(Buffer.from(await blob.arrayBuffer()).equals(model.save()));
  });

  test("names what is wrong with a file or an option", async () => {
    const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n";
    await assert.rejects(openModel(Buffer.from(pointer)), /Git LFS/);
    await assert.rejects(openModel(new Uint8Array()), /empty/);
    await assert.rejects(
      openModel(readFixture("tflite_int8.tflite").subarray(0, 900)),
      /short|damaged/,
    );
    await assert.rejects(openModel("model.pt"), /pass a Uint8Array/);
    await assert.rejects(openModel(new Uint8Array(), { progress: String }), /unknown option/);
  });

  test("asks for an ONNX model's data file by name", async () => {
    const readAll = async () => {
      const model = await openModel(readFixture("onnx_external.onnx"));
      model.export();
    };
    await assert.rejects(readAll, /onnx_external\.data/);
  });
});

test("layers and tensors are found by name", async (t) => {
  const model = await open(t, "onnx_external.onnx");
  const layer = model.layers.findLast(({ weight }) => weight !== null);
  assert.equal(model.layer(layer.name), layer);
  assert.equal(model.tensor(`${layer.name}.weight`).name, layer.weight);
  assert.throws(() => model.layer("nowhere"), /"nowhere"/);
});

test("a file too large for the module's memory is an error, and the next one opens", async (t) => {
  const piece = new Blob([new Uint8Array(1 << 20)]);
  await assert.rejects(openModel(new Blob(Array(3000).fill(piece))), /out of memory/);
  assert.equal((await open(t, "onnx_external.onnx")).format, "onnx");
});

test("in a hybrid convolution's batch, a trace finds its own image's codes", async (t) => {
  const folder = new URL("../fixtures/unusual/", import.meta.url);
  const name = "hybrid_conv.tflite";
  const model = await openModel(readFileSync(new URL(name, folder)));
  t.after(() => model.dispose());
  const { input } = JSON.parse(readFileSync(new URL("truth.json", folder), "utf8"))[name];
  const run = model.run("0_conv_2d", input);
  t.after(() => run.dispose());
  const { terms, inputPositions } = run.explain(run.accumulators.values.length - 1);
  assert.deepEqual(
    inputPositions.map((at) => run.input.codes[at]),
    terms.map((term) => term.input),
  );
});
