import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWithSamples } from "../manual/pages.js";
import { hasFields, json, matchesOf, refuses, root, shell, text } from "./cli.js";
import { quoted } from "./models.js";

/** Every tensor of the sample's run on its seven, in the real engine. */
const dumpOf = (engine) => quoted(join(root, `tests/fixtures/graphs/${engine}.seven.safetensors`));
const SEVEN = "run digits.tflite seven.csv";

test("the sample reads its seven, with every tensor as in each engine", (context) => {
  const cwd = folderWithSamples(context);
  assert.match(text(SEVEN, { cwd }), /first at index 7\./);
  for (const engine of ["tflite", "litert"]) {
    const result = json(`${SEVEN} --like ${engine} --expect ${dumpOf(engine)}`, { cwd });
    hasFields(result, { like: engine, exact: true, compared: 9, first_difference: null });
  }
});

test("--time-layers lists each layer, and leaves the outputs as they are", (context) => {
  const cwd = folderWithSamples(context);
  const { outputs, profile } = json(`${SEVEN} --time-layers --threads 2`, { cwd });
  assert.deepEqual(outputs, json(SEVEN, { cwd }).outputs);
  assert.deepEqual(
    profile.layers.map(({ layer, op }) => [layer, op]),
    json("inspect digits.tflite", { cwd }).graph.nodes.map(({ name, op }) => [name, op]),
  );
  assert.match(text(`${SEVEN} --time-layers`, { cwd }), /^ +4_add +add +\d+\.\d +\d+\.\d$/m);
  refuses(`${SEVEN} --time-layers --against litert`, /times a plain run/, { cwd });
});

test("another engine's dump fails the run, and that engine is named", (context) => {
  const options = { cwd: folderWithSamples(context), status: 1 };
  const result = json(`${SEVEN} --expect ${dumpOf("litert")}`, options);
  assert.ok(matchesOf(result.diagnosis).includes("litert"));
  assert.deepEqual(json(`${SEVEN} --against litert`, options).differences, result.differences);
});

test("a dump serves as an input, and shows where an edit first tells", (context) => {
  const cwd = folderWithSamples(context);
  text(`${SEVEN} --dump before.npz`, { cwd });
  text("edit digits.tflite --flip '3_conv_2d.weight[0,1,1,0]:7' -o edited.tflite", { cwd });
  const result = json("run edited.tflite before.npz --expect before.npz", { cwd, status: 1 });
  const [first, ...later] = result.differences;
  hasFields(first, { layer: "3_conv_2d", own_count: first.count });
  assert.ok(later.length > 0 && later.every((difference) => difference.own_count === 0));
});

test("a dump never replaces a file that the run reads", (context) => {
  const cwd = folderWithSamples(context);
  text(`${SEVEN} --dump run.npz`, { cwd });
  const before = readFileSync(join(cwd, "run.npz"));
  refuses(`${SEVEN} --expect run.npz --dump ./run.npz`, /would overwrite/, { cwd });
  assert.deepEqual(readFileSync(join(cwd, "run.npz")), before);
});

test("what cannot run whole says why", (context) => {
  const cwd = folderWithSamples(context);
  refuses("run digits.tflite 1,2,3", /must be float32 of shape \[1, 8, 8, 1\]/, { cwd });
  refuses("run convnet.pt 1,2", /must be float32 of shape/, { cwd });
  refuses(`${SEVEN} --like qnnpack --saturate-pairs`, /saturation does not arise/, { cwd });
  refuses(`${SEVEN} --until conv`, /no layer or tensor "conv"/, { cwd });
});

const ROWS = quoted(join(root, "tests/fixtures/graphs/fbgemm.mlp.safetensors"));
const MLP = `run mlp.pt ${ROWS} --like fbgemm`;
const ORDER = "quant,linear1,relu,linear2,relu,linear3,relu,linear4,sigmoid,dequant";

test("a state dict in its true order has every tensor that PyTorch has", (context) => {
  const cwd = folderWithSamples(context);
  for (const order of [ORDER, `${ORDER.replaceAll(",", ", ")},`, ORDER.replaceAll(",", "\r\n")]) {
    const result = json(`${MLP} --order '${order}' --expect ${ROWS}`, { cwd });
    hasFields(result, { exact: true, compared: 7, first_difference: null });
  }
});

test("a state dict with no order runs on a guess, and says so", (context) => {
  const { exact, notes } = json(MLP, { cwd: folderWithSamples(context) });
  assert.equal(exact, false);
  assert.match(notes.join(), /a guess: its own, quant,linear1,linear2,linear3,linear4/);
});

test("a wrong order is told where it goes wrong", (context) => {
  const cwd = folderWithSamples(context);
  refuses(`${MLP} --order quant,linear9`, /at "linear9"/, { cwd });
  refuses(`${MLP} --order linear1`, /the module that quantizes must come before it/, { cwd });
  refuses(`${MLP} --order quant,linear1,linear3`, /the layer linear3/, { cwd });
  refuses(`${MLP} --order quant,relu:slope=2`, /relu has no setting "slope"/, { cwd });
  refuses(`${SEVEN} --order relu`, /for a file with no graph/, { cwd });
});

test("inspect gives both branches of a sum, and a pool's window", (context) => {
  const { nodes } = json("inspect digits.tflite", { cwd: folderWithSamples(context) }).graph;
  const sum = nodes.find((node) => node.op === "add");
  assert.deepEqual(sum.inputs, ["stem", "second"]);
  hasFields(nodes.find((node) => node.op === "max_pool").attributes, { stride: [2, 2] });
});

test("op runs one operator on typed codes, and finds the engine of a result", () => {
  // −3 × 0.5 is the tie −1.5. XNNPACK's shift sends it up, and TFLite's own kernel away from zero.
  const sum = "op add -3,4 0,0 --input-scale 0.5 --output-scale 1";
  assert.deepEqual(json(sum).codes, [-2, 2]);
  assert.deepEqual(json(`${sum} --like litert`).codes, [-1, 2]);
  const { stdout } = shell(`zeropoint ${sum} --expect -1,2 --json`);
  assert.deepEqual(matchesOf(JSON.parse(stdout)), ["litert", "qnnpack"]);
  refuses("op add 1,200 1,2", /200/);
  refuses("op lstm 1", /operator/);
});
