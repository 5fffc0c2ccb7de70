import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hasFields, json, matchesOf, refuses, shell, text } from "./cli.js";
import { fixtures, nested, quoted, safetensors, samples, truthOf } from "./models.js";

const mlp = quoted(join(samples, "mlp.pt"));
const scalar = (value) => [[], Float32Array.of(value)];

/** A folder whose "model" has one Linear, called fc, with these rows of weights. */
function linear(context, rows, { name = "fc", ...others } = {}) {
  const tensors = {
    weight: [[rows.length, rows[0].length], Int8Array.from(rows.flat())],
    weight_scale: scalar(1),
    output_scale: scalar(1),
    output_zero_point: scalar(0),
    ...others,
  };
  const named = Object.entries(tensors).map(([key, tensor]) => [`${name}.${key}`, tensor]);
  return { cwd: folderWith(context, { model: safetensors(Object.fromEntries(named)) }) };
}

test("a state dict keeps the weight's scale apart from the output's, and lacks the input's", () => {
  const layer = json(`inspect ${mlp} --layer linear1`).layers[0];
  const stored = json(`inspect ${mlp} --layer linear1.scale`).tensors[0];
  assert.equal(layer.output.scale, stored.values);
  assert.equal(layer.weight.scale.length, 24);
  assert.equal(layer.weight.codes.length, 24);
  assert.equal(layer.input, null);
  assert.match(text(`inspect ${mlp}`), /linear1 \(linear\)\n {2}input +unknown\n {2}weight +int8/);
});

test("what a file lacks is asked for by name", (context) => {
  refuses(`layer ${mlp} linear4 1,2,3,4,5,6,7,8`, /--input-scale, --input-zero-point\n.*linear3/);
  const options = linear(context, [[1]], { weight: [[1, 1, 1, 1], Int8Array.of(1)] });
  refuses(
    "layer model fc [[[[1]]]] --input-scale 1",
    /--input-zero-point, --stride, --padding/,
    options,
  );
  refuses(`layer ${mlp} linear9 1`, /no layer "linear9": it has .*linear4/);
  refuses(`layer ${mlp} quant 1`, /only linear and conv2d/);
  refuses(`layer ${mlp} linear4 300 --input-scale 1 --input-zero-point 0`, /uint8 codes/);
  const on = (input) =>
    json(`layer ${mlp} linear4 ${input} --input-scale 0.25 --input-zero-point 1`).codes;
  assert.deepEqual(on("0.5,0,0,0,1,1,1,1"), on("3,1,1,1,5,5,5,5"));
  assert.deepEqual(on("[[3],[1],[1],[1],[5],[5],[5],[5]]"), on("3,1,1,1,5,5,5,5"));
});

test("a layer of a file saturates, and is diagnosed, as one that is typed in", (context) => {
  const options = linear(context, [[114, 113]]);
  const run = "layer model fc 255,255 --input-scale 1 --input-zero-point 144";
  assert.deepEqual(json(run, options).codes, [255]);
  assert.deepEqual(json(`${run} --like fbgemm --saturate-pairs`, options).codes, [79]);
  assert.ok(matchesOf(json(`${run} --expect 79`, options)).includes("fbgemm+saturate"));
  const [{ terms }] = json(`${run} --trace 0`, options).steps;
  assert.deepEqual(
    terms.map((term) => term.product),
    [29070, 28815],
  );
});

test("a layer runs under a rule that has other dtypes, and keeps its own", (context) => {
  // 1 × 0.25 is 1 when TFLite rounds twice, and 0 in floating point.
  const options = linear(context, [[1]], {
    output_scale: scalar(4),
    output_zero_point: scalar(200),
  });
  const run = "layer model fc 131 --input-scale 1 --input-zero-point 130";
  assert.deepEqual(json(run, options).codes, [200]);
  const ported = json(`${run} --like tflite`, options);
  hasFields(ported, { codes: [201], dtype: "uint8", zero_point: 200 });
  assert.match(ported.notes.join(), /from uint8 to int8/);
  assert.deepEqual(matchesOf(json(`${run} --expect 201`, options)), ["tflite"]);
});

test("a trace of a TFLite layer has its channels last", () => {
  const run = truthOf("tflite_int8.tflite").runs.find(({ input }) => input.shape.length === 4);
  const words = [join(fixtures, "tflite_int8.tflite"), run.layer, "-", ...run.options].map(quoted);
  const input = JSON.stringify(nested(run.input));
  for (const index of [
    [0, 0, 1, 2],
    [0, 1, 0, 1],
  ]) {
    const [{ steps }] = json(`layer ${words.join(" ")} --trace ${index}`, { input }).steps;
    const expected = index.reduce((part, position) => part[position], nested(run.output));
    assert.equal(steps.find(({ id }) => id === "clamp").result.value, expected);
  }
});

test("the audit counts pairs whose sum passes 128, and no others", (context) => {
  const rows = [
    [64, 64, -64, -64, 127, -128, 127],
    [64, 65, -128, -1, -128, 0, 127],
  ];
  const audit = json("audit model", linear(context, rows));
  hasFields(audit.layers[0], { name: "fc", pairs: 6, unsafe_pairs: 2, narrow_channels: [] });
  hasFields(audit, { reduce_range: "unknown", quant_max: null });
  assert.match(audit.summary, /Safe on: qnnpack.*Not safe on: .*without VNNI/);
  assert.match(json("audit model", linear(context, [rows[0]])).summary, /Safe on every engine/);
});

test("a zero point above 127 proves the full range, and one near 64 only hints", (context) => {
  const audit = (zeroPoint) =>
    json("audit model", linear(context, [[127, 127]], { output_zero_point: scalar(zeroPoint) }));
  hasFields(audit(128), { reduce_range: "no", quant_min: 0, quant_max: 255 });
  assert.equal(audit(128).evidence[0].is_proof, true);
  hasFields(audit(127), { reduce_range: "unlikely" });
  hasFields(audit(105), { reduce_range: "unknown" });
  hasFields(audit(1e30), { reduce_range: "unknown" });
  assert.match(audit(1e30).notes.join(), /output of "fc" were left out/);
  const reduced = audit(64);
  hasFields(reduced, { reduce_range: "likely", quant_min: 0, quant_max: 127 });
  assert.equal(reduced.evidence[0].is_proof, false);
  assert.match(reduced.summary, /only while inputs stay within the calibrated range/);
});

test("the audit flags overflow, and channels that use few codes", (context) => {
  const tiny = linear(
    context,
    [
      [127, -128],
      [3, -2],
    ],
    {
      weight_scale: [[2], Float32Array.of(7.843e-10, 1)],
      bias: [[2], Float32Array.of(5, 5)],
      input_scale: scalar(0.5),
      input_zero_point: scalar(0),
    },
  );
  const audit = json("audit model", tiny);
  hasFields(audit.layers[0], {
    bias_overflows: [0],
    narrow_channels: [1],
    greatest_sum: 255 * 128,
  });
  assert.match(audit.summary, /Not safe on: qnnpack; TFLite/);
  assert.match(
    text("audit model", tiny),
    /bias overflow in channels \[0\]; few codes in channels \[1\]/,
  );

  const depth = Math.ceil(2 ** 31 / (255 * 127));
  const long = (length) => json("audit model", linear(context, [Array(length).fill(127)]));
  assert.deepEqual(long(depth - 1).layers[0].sum_overflows, []);
  assert.deepEqual(long(depth).layers[0].sum_overflows, [0]);
  assert.match(long(depth).summary, /Not safe anywhere/);
});

test("edits are made in order, and change nothing else", (context) => {
  const options = linear(
    context,
    [
      [1, 2],
      [3, 4],
    ],
    { weight_scale: [[2], Float32Array.of(0.5, 2)] },
  );
  const edits = "--flip 'fc.weight[1,0]:0' --set 'fc.weight[-1, 0]=7' --flip 'fc.weight[1,0]:7'";
  const { changes } = json(`edit model ${edits} -o edited`, options);
  assert.deepEqual(
    changes.map((change) => [change.old_code, change.new_code, change.new_value]),
    [
      [3, 2, 4],
      [2, 7, 14],
      [7, -121, -242],
    ],
  );
  const [before, after] = ["model", "edited"].map((name) => readFileSync(join(options.cwd, name)));
  const differing = [...after.keys()].filter((offset) => after[offset] !== before[offset]);
  assert.deepEqual(
    differing.map((offset) => after.readInt8(offset)),
    [-121],
  );
  assert.equal(after.length, before.length);
});

test("a failed edit writes nothing, and the input is overwritten only by name", (context) => {
  const options = linear(context, [[1, 2]]);
  const edit = (words, message) => refuses(`edit model ${words}`, message, options);
  edit("--set 'fc.weight[0,0]=5'", /--output is required/);
  edit("-o model", /--set or --flip/);
  edit("--set 'fc.weight[0,0]=5' --set 'fc.weight[0,0]=128' -o model", /128.*int8/);
  edit("--set 'fc.weight[0,2]=5' -o model", /\[0, 2\]/);
  edit("--flip 'fc.weight[0,0]:8' -o model", /bit 8/);
  edit("--flip 'fc.weight[0,0]=1' -o model", /NAME\[INDEX\]:BIT/);
  edit("--set 'fc.weight_scale[]=1e60' -o model", /float32/);
  edit("--set 'fc.weight[0,0]=5' -o absent/model", /cannot write/);
  const full = shell(
    "ulimit -f 0; zeropoint edit model --set 'fc.weight[0,0]=5' -o model",
    options,
  );
  assert.equal(full.status, 2);
  assert.deepEqual(readdirSync(options.cwd), ["model"]);

  const codes = () => json("inspect model --codes", options).layers[0].weight.codes;
  assert.deepEqual(codes(), [[1, 2]]);
  text("edit model --set 'fc.weight[0,0]=5' -o model", options);
  assert.deepEqual(codes(), [[5, 2]]);
});

test("a model saved in another folder takes its external data along", (context) => {
  const cwd = folderWith(context);
  for (const name of ["onnx_external.onnx", "onnx_external.data"]) {
    cpSync(join(fixtures, name), join(cwd, name));
  }
  mkdirSync(join(cwd, "out"));
  const before = json("inspect onnx_external.onnx --codes", { cwd }).layers;
  const { name, weight } = before.find((layer) => layer.form === "requantized");
  const flip = `--flip ${quoted(`${name}.weight[${weight.shape.map(() => 0)}]:0`)}`;
  refuses(`edit onnx_external.onnx ${flip} -o onnx_external.data`, /its data file/, { cwd });
  text(`edit onnx_external.onnx ${flip} ${flip} -o out/edited.onnx`, { cwd });
  assert.ok(existsSync(join(cwd, "out/onnx_external.data")));
  assert.deepEqual(json("inspect out/edited.onnx --codes", { cwd }).layers, before);
});

test("a name from a file cannot steer the terminal, and can still be edited", (context) => {
  const name = "a\u001b[2J\n\u009b\u202e]=1";
  const options = linear(context, [[1, 2]], { name });
  for (const command of ["inspect model", "audit model", "inspect model --layer b"]) {
    const { stdout, stderr } = shell(`zeropoint ${command}`, options);
    assert.ok(
      ![..."\u001b\u009b\u202e"].some((control) => (stdout + stderr).includes(control)),
      command,
    );
    assert.match(stdout + stderr, /a\\x1b\[2J/);
  }
  assert.equal(json("inspect model", options).layers[0].name, name);
  const { changes } = json(`edit model --set ${quoted(`${name}.weight[0,1]=9`)} -o out`, options);
  hasFields(changes[0], { old_code: 2, new_code: 9 });
});

test("a file that is no model is named for what it is", (context) => {
  const whole = readFileSync(join(samples, "mlp.pt"));
  const files = {
    pointer: [
      "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
      /Git LFS pointer/,
    ],
    empty: ["", /is empty/],
    page: ["\n<!DOCTYPE html><html>", /web page/],
    table: ["weight,scale\n1,2\n3,4\n", /is text, not a model/],
    half: [whole.subarray(0, whole.length / 2), /cut short/],
    other: ["GGUF\u0003\0\0\0\0\0", /GGUF/],
  };
  for (const [name, [content, message]] of Object.entries(files)) {
    refuses(`inspect ${name}`, message, { cwd: folderWith(context, { [name]: content }) });
  }
  refuses("inspect absent.pt", /cannot read "absent.pt": No such file/);
  refuses("inspect .", /directory/);
  assert.equal(json("inspect -", { input: whole }).format, "pytorch");
});

test("inspect and audit save their JSON", (context) => {
  const cwd = folderWith(context);
  for (const command of ["inspect", "audit"]) {
    assert.equal(text(`${command} ${mlp} -o saved.json`, { cwd }), "");
    assert.deepEqual(JSON.parse(readFileSync(join(cwd, "saved.json"))), json(`${command} ${mlp}`));
    refuses(`${command} ${mlp} -o saved.npy`, /must end in \.json/, { cwd });
  }
});

test("a data file that is not there is named", (context) => {
  const cwd = folderWith(context);
  cpSync(join(fixtures, "onnx_external.onnx"), join(cwd, "model"));
  assert.match(json("inspect model", { cwd }).notes.join(), /"onnx_external.data", is not beside/);
});
