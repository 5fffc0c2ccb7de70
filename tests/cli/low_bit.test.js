// Number formats and low-bit files. The numbers in these tests were worked out by hand.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hasFields, json, matchesOf, refuses, root, text } from "./cli.js";
import { safetensors } from "./models.js";

const cwd = join(root, "tests/fixtures/low_bit");
const blockOf = (...first) => [...first, ...Array(32 - first.length).fill(0)].join();

/** A GGUF file of `[name, lengths, type, bytes]`. */
function gguf(tensors) {
  const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
  const u64 = (number) => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);
  const aligned = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / 32) * 32);
  const data = tensors.map(([, , , bytes]) => aligned(Buffer.from(bytes)));
  const entries = tensors.flatMap(([name, lengths, type], order) => [
    ...[u64(name.length), Buffer.from(name), u32(lengths.length), ...lengths.map(u64)],
    ...[u32(type), u64(Buffer.concat(data.slice(0, order)).length)],
  ]);
  const header = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(0), ...entries];
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}

test("a cast shows its codes, its steps and the rules that give a result", () => {
  // 0.3 is 9.6 spacings of 2^-5, and 10 × 2^-5 is 0 0101 010.
  hasFields(json("quantize 0.3,-448 --format float8_e4m3fn"), {
    codes: [0b00101010, 0b11111110],
    dequantized: [0.3125, -448],
  });
  assert.match(text("quantize 465 --format float8_e4m3fn --steps"), /480.*beyond.*448/s);
  assert.equal(json("quantize 1,465 --format float8_e4m3fn").error.max_abs, "inf");
  assert.deepEqual(matchesOf(json("quantize 465 --format float8_e4m3fn --expect 448")), [
    "pytorch-2.14",
    "onnxruntime",
  ]);
  assert.deepEqual(json("dequantize 42 --format float8_e4m3fn --flip 0:7").values, -0.3125);
});

test("--expect tells the two MXFP4s apart by a tie", () => {
  const found = (tie) =>
    matchesOf(json(`quantize ${blockOf(4, 0.75)} --format mxfp4 --expect ${blockOf(4, tie)}`));
  assert.deepEqual(found(0.5), ["gguf"]);
  assert.deepEqual(found(1), ["floor", "ceil", "even", "rceil"]);
});

test("a block's bytes go out with --pack, and come back with --packed", () => {
  // The scale is −4 / −8 = 0.5, which is 0x3800. Value 0 shares its byte with value 16.
  const { packed } = json(`quantize ${blockOf(-4, 1.4)} --format q4_0 --pack`);
  assert.deepEqual(packed, [0x00, 0x38, 0x80, 0x8b, ...Array(14).fill(0x88)]);
  const { values } = json(`dequantize ${packed.join()} --format q4_0 --packed`);
  assert.deepEqual(values.slice(0, 3), [-4, 1.5, 0]);
});

test("formats lists the table, and ranks it on a tensor", () => {
  assert.match(text("formats"), /q4_k .*4\.5/);
  const { ranking } = json(`formats --rank ${blockOf(1, 0.31, -0.77)}`);
  assert.equal(ranking[0].format, "float16");
});

test("bad input to a format is named", () => {
  refuses("quantize 1,2,3 --format q4_0", /3 values.*whole blocks.*32/);
  refuses("quantize 1 --format q4_k_m", /mix of formats/);
  refuses("quantize 1 --format float8_e4m3fn --zero-point 3", /--zero-point does not go with/);
  refuses("dequantize 1,2 --format nf4", /--packed/);
  refuses("quantize 1 --format float4_e2m1fn --flip 0:4", /bit 4/);
});

test("a GGUF's bad tensors are named, and its others open", (context) => {
  const block = [0x00, 0x38, 0x8b, ...Array(15).fill(0x88)];
  const file = gguf([
    ["good.weight", [32, 1], 2, block],
    ["ragged.weight", [33, 1], 2, block],
    ["novel.weight", [32, 1], 99, block],
    ["lattice.weight", [256, 1], 16, Array(66).fill(0)],
    ["lost.weight", [32, 4], 2, block],
  ]);
  const options = { cwd: folderWith(context, { "m.gguf": file }) };
  const notes = json("inspect m.gguf", options).notes.join("\n");
  for (const reason of [
    /ragged.*whole blocks/,
    /novel.*99/,
    /lattice.*iq2_xxs/,
    /lost.*cut short/,
  ]) {
    assert.match(notes, reason);
  }
  assert.match(text("inspect m.gguf --layer good --trace 0,0", options), /bits 0 to 3 of byte 2/);
  refuses("run m.gguf 1", /only decoded/, options);
  text("edit m.gguf --set good.weight[0,16]=15 -o edited.gguf", options);
  const edited = readFileSync(join(options.cwd, "edited.gguf"));
  const changed = [...edited.keys()].filter((at) => edited[at] !== file[at]);
  assert.deepEqual(
    changed.map((at) => [file[at], edited[at]]),
    [[0x8b, 0xfb]],
  );
});

test("a missing companion tensor is named, and the rest opens", (context) => {
  const file = safetensors({
    "a.qweight": [[4, 8], new Int32Array(32)],
    "a.qzeros": [[1, 1], new Int32Array(1)],
    "b.weight": [[1, 2], Float32Array.of(1, 2)],
  });
  const options = { cwd: folderWith(context, { "m.safetensors": file }) };
  const { notes, layers } = json("inspect m.safetensors", options);
  assert.match(notes.join(), /a\.scales/);
  assert.ok(layers.some(({ name }) => name === "b"));
});

test("GPTQ's version is a note, an option, or in the configuration beside the file", (context) => {
  const file = safetensors({
    "fc.qweight": [[4, 8], new Int32Array(32).fill(0x55555555)],
    "fc.qzeros": [[1, 1], Int32Array.of(0x33333333)],
    "fc.scales": [[1, 8], new Float32Array(8).fill(0.5)],
    "fc.g_idx": [[32], new Int32Array(32)],
  });
  const weight = (words, beside) => {
    const options = { cwd: folderWith(context, { "m.safetensors": file, ...beside }) };
    const { notes } = json(`inspect m.safetensors ${words}`, options);
    text(`export m.safetensors --dequantize -o w.json ${words}`, options);
    const written = readFileSync(join(options.cwd, "w.json"), "utf8");
    return [
      Number(/"fc.weight".*?\[\s*\[\s*([-\d.]+)/s.exec(written)[1]),
      /version/.test(notes.join()),
    ];
  };
  // The code is 5, and the stored zero point 3.
  assert.deepEqual(weight(""), [0.5, true]);
  assert.deepEqual(weight("--gptq-version 2"), [1, false]);
  const config = JSON.stringify({ quantization_config: { bits: 4, checkpoint_format: "gptq_v2" } });
  assert.equal(weight("", { "config.json": config })[0], 1);
  const broken = { cwd: folderWith(context, { "m.safetensors": file, "config.json": "{,}" }) };
  assert.match(json("inspect m.safetensors", broken).notes.join(), /config.json.*not valid JSON/);
  refuses("inspect gptq.safetensors --gptq-version 3", /1 or 2/, { cwd });
});

/** One array of a model's dequantized export, and the notes. */
function dequantized(context, tensors, name, beside = {}) {
  const cwd = folderWith(context, { "m.safetensors": safetensors(tensors), ...beside });
  const { notes } = json("export m.safetensors --dequantize -o w.json", { cwd });
  return {
    values: JSON.parse(readFileSync(join(cwd, "w.json"), "utf8"))[name],
    notes: notes.join(),
  };
}

test("GPTQ's last group may be short", (context) => {
  // 96 inputs in two groups are 64 and 32, unless something says 48. Each code is its zero point + 1.
  const tensors = {
    "fc.qweight": [[12, 8], new Int32Array(96).fill(0x55555555)],
    "fc.qzeros": [[2, 1], new Int32Array(2).fill(0x33333333)],
    "fc.scales": [[2, 8], new Float32Array(16).fill(1).fill(2, 8)],
  };
  const guessed = dequantized(context, tensors, "fc.weight");
  assert.equal(guessed.values[0].indexOf(2), 64);
  assert.match(guessed.notes, /taken to be 64/);
  const config = { "config.json": JSON.stringify({ bits: 4, group_size: 48 }) };
  assert.equal(dequantized(context, tensors, "fc.weight", config).values[0].indexOf(2), 48);
});

test("FP8 under any name is scaled, and a mere namesake is left alone", (context) => {
  // 0x38 is 1 in float8_e4m3fn.
  const experts = {
    up_proj: [[2, 1, 2], new Uint8ClampedArray(4).fill(0x38)],
    up_proj_scale_inv: [[2, 1, 1], Float32Array.of(3, 5)],
  };
  assert.deepEqual(dequantized(context, experts, "up_proj").values, [[[3, 3]], [[5, 5]]]);
  const floats = [[1, 2], Float32Array.of(1, 2)];
  const namesakes = { "f.weight": floats, "f.weight.quant_map": floats, "a.qweight": floats };
  const { notes } = json("inspect m.safetensors", {
    cwd: folderWith(context, { "m.safetensors": safetensors(namesakes) }),
  });
  assert.doesNotMatch(notes.join(), /Cannot read/);
});

test("a PT2E model audits and exports like any other", (context) => {
  const options = { cwd: folderWith(context) };
  const model = (name) => join(root, "tests/fixtures/pt2e", name);
  const { reduce_range: finding, summary } = json(`audit ${model("x86_reduced.pt2")}`);
  assert.equal(finding, "likely");
  assert.doesNotMatch(summary, /unknown|Not safe/);
  assert.match(json(`audit ${model("dynamic.pt2")}`).summary, /unknown: fc could not be examined/);
  hasFields(json(`audit ${model("xnnpack.pt2")}`), {
    weight_quant_min: -127,
    weight_quant_max: 127,
  });
  const { layers } = json(`inspect ${model("xnnpack.pt2")}`);
  assert.deepEqual(
    layers.filter(({ form }) => form === "requantized").map(({ name }) => name),
    ["conv", "depthwise", "fc"],
  );
  // PyTorch takes a code beyond the range that its call states.
  text(`edit ${model("xnnpack.pt2")} --set fc.weight[0,0]=-128 -o m.pt2`, options);
  text("export m.pt2 -o m.onnx", options);
  assert.equal(json("inspect m.onnx", options).format, "onnx");
});
