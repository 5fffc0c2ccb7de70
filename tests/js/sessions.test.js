import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openModel } from "zeropoint/models";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));
const seven = String(read("web/public/samples/seven.csv")).trim().split(/[,\n]/).map(Number);

function disposing(t, handle) {
  t.after(() => handle.dispose());
  return handle;
}

const open = async (t, path) => disposing(t, await openModel(read(path)));
const dumpOf = async (t, name) =>
  (await open(t, `tests/fixtures/graphs/${name}.safetensors`)).asDump();

for (const [like, file, dtype] of [
  ["tflite", "tflite", "int8"],
  ["tflite", "tflite", "int16"],
  ["litert-reference", "litert", "int16"],
  ["litert", "litert", "int8"],
  ["litert", "litert", "uint8"],
]) {
  test(`every ${dtype} operator gives the codes of ${like}`, async (t) => {
    const model = await open(t, `tests/fixtures/graphs/${file}.${dtype}.tflite`);
    const dump = await dumpOf(t, `${like}.${dtype}`);
    const run = disposing(t, disposing(t, model.session({ like })).record(dump));
    const { differences, compared } = run.compare(dump);
    assert.deepEqual([run.exact, differences, compared], [true, [], dump.length]);
  });
}

test("a session runs on the kernel that it is given, and can time its layers", async (t) => {
  const model = await open(t, "web/public/samples/digits.tflite");
  const run = (options) => disposing(t, model.session({ like: "litert", ...options })).run(seven);
  const { outputs, profile } = run({ kernel: "scalar", timeLayers: true });
  assert.equal(profile.kernel, "scalar");
  assert.equal(profile.layers[4].layer, "4_add");
  assert.deepEqual(run({}).outputs, outputs);
});

test("a session outlives its model, and later edits do not reach it", async (t) => {
  const model = await openModel(read("web/public/samples/digits.tflite"));
  const before = disposing(t, model.session({ like: "tflite" }));
  model.flipBit("1_conv_2d.weight", [0, 1, 1, 0], 7);
  const after = disposing(t, model.session({ like: "tflite" }));
  model.dispose();
  const dump = await dumpOf(t, "tflite.seven");
  const firstIn = (session) => disposing(t, session.record(seven)).compare(dump).firstDifference;
  assert.equal(firstIn(before), null);
  assert.equal(firstIn(after).layer, "1_conv_2d");
});

test("a recording gives any tensor by any key, and its steps", async (t) => {
  const model = await open(t, "web/public/samples/digits.tflite");
  const session = disposing(t, model.session());
  const run = disposing(t, session.record({ pixels: seven }));
  const key = String(model.graph.values.findIndex(({ name }) => name === "sum"));
  const recorded = (await dumpOf(t, "tflite.seven")).find(({ name }) => name === key);
  for (const name of ["4_add", "sum", key])
    assert.deepEqual(run.tensor(name).codes, recorded.values);
  const { steps } = run.explain("4_add", [0, 3, 5, 2]);
  assert.equal(steps.at(-1).result.value, recorded.values[(3 * 8 + 5) * 8 + 2]);
  assert.throws(() => session.run([1, 2]), /must be float32 of shape \[1, 8, 8, 1\]/);
  assert.throws(() => model.session({ engine: "litert" }), /engine/);
});

test("a state dict runs in the order that it is given", async (t) => {
  const model = await open(t, "web/public/samples/mlp.pt");
  const dump = await dumpOf(t, "fbgemm.mlp");
  const order = "quant,linear1,relu,linear2,relu,linear3,relu,linear4,sigmoid,dequant";
  const run = disposing(t, disposing(t, model.session({ like: "fbgemm", order })).record(dump));
  assert.deepEqual([run.exact, run.compare(dump).differences], [true, []]);
  assert.equal(model.graphAsRun({ order }).nodes.length, 10);
  assert.equal(model.graphAsRun().isGuess, true);
});

test("a callback may dispose of the model that calls it", async () => {
  const bytes = read("web/public/samples/convnet.pt");
  const [kept, audited, exported] = await Promise.all([1, 2, 3].map(() => openModel(bytes)));
  assert.deepEqual(audited.audit({ onProgress: () => audited.dispose() }), kept.audit());
  const pieces = [];
  exported.export({ format: "csv" }, (piece) => pieces.push(piece) && exported.dispose());
  assert.deepEqual(Buffer.concat(pieces), Buffer.from(kept.export({ format: "csv" }).bytes));
  kept.dispose();
});

test("an edited zero point is saved, and nothing runs on the old one", async (t) => {
  const model = await open(t, "tests/fixtures/unusual/dead_channel.onnx");
  model.setCode("yz", [], 7);
  for (const use of [() => model.session(), () => model.export(), () => model.run("t", [1, 2, 3])])
    assert.throws(use, /"yz" was changed.*save the model/);
  assert.equal(disposing(t, await openModel(model.save())).layer("t").output.zeroPoint, 7);
  model.setCode("yz", [], 120);
  assert.equal(disposing(t, model.run("t", [1, 2, 3])).codes.zeroPoint, 120);
});
