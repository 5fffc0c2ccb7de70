import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { unzipSync } from "fflate";
import { openModel } from "zeropoint/models";
import { readFixture, truthOf } from "../js/modelFixtures.js";
import {
  downloadedBy,
  dropModel,
  expectGrid,
  expectText,
  gridCells,
  layerButton,
  parametersOf,
  safetensorsFile,
  selectedCell,
  showPanel,
} from "./modelView.js";
import {
  cells,
  dropFile,
  enter,
  eventually,
  expectAccessible,
  expectSteps,
  field,
  matchingRules,
  npyFile,
  numbersOf,
  textsOf,
  usePlayground,
} from "./playground.js";

const TRACED = "torch_traced_fbgemm.pt";
const truth = truthOf(TRACED);
const recorded = (name) => truth.arrays[name].values;
const runOf = ({ runs }, name) => runs.find(({ layer }) => layer === name);

function nested({ shape: [length, ...rest], values }) {
  if (rest.length === 0) return values;
  const size = values.length / length;
  return Array.from({ length }, (_, part) =>
    nested({ shape: rest, values: values.slice(part * size, (part + 1) * size) }),
  );
}

/** The first output of the layer fc, from the recorded parameters in plain real arithmetic. */
function firstOutput(weights) {
  const { input, output } = truth.layers.fc;
  const codes = runOf(truth, "fc").input.values;
  const sum = codes.reduce((total, code, k) => total + (code - input.zero_point) * weights[k], 0);
  const real = sum * input.scale * recorded("fc.weight_scale")[0] + recorded("fc.bias")[0];
  return { sum, code: Math.round(real / output.scale) + output.zero_point };
}

describe("the Model view", () => {
  const open = usePlayground();

  async function chooseLayer(page, name, layer) {
    await layerButton(page, layer).click();
    await page.getByRole("heading", { name: layer, exact: true }).waitFor();
    await enter(page, { input: JSON.stringify(nested(runOf(truthOf(name), layer).input)) });
  }

  async function openLayer(t, name, layer) {
    const page = await open(t, "#/model");
    await dropModel(page, { [name]: readFixture(name) });
    await page.getByText("stays in this tab").waitFor();
    await chooseLayer(page, name, layer);
    return page;
  }

  test("drills from a dropped file to one product, flips a bit and downloads", async (t) => {
    const page = await openLayer(t, TRACED, "fc");
    const { input, output } = runOf(truth, "fc");
    const weights = recorded("fc.weight");
    await expectGrid(page, "Weights", weights);
    await expectGrid(page, "Output", output.values);
    const [scale, zeroPoint] = await numbersOf(parametersOf(page, "Output"));
    assert.deepEqual(
      [Math.fround(scale), zeroPoint],
      [recorded("fc.output_scale")[0], recorded("fc.output_zero_point")[0]],
    );

    await gridCells(page, "Output").first().click();
    const before = firstOutput(weights);
    assert.equal(before.code, output.values[0]);
    await expectSteps(page, "Steps of output [0, 0]", { accumulator: String(before.sum) });
    await page.getByRole("button", { name: "Product 2" }).click();
    await eventually(
      async () => (await numbersOf(page.locator(".terms .selected td"))).slice(0, 3),
      [input.values[2], weights[2], input.values[2] * weights[2]],
    );
    await eventually(() => field(page, "code").inputValue(), String(weights[2]));

    await page.getByRole("button", { name: "Bit 6" }).click();
    const flipped = weights.with(2, weights[2] ^ 64);
    const after = firstOutput(flipped);
    await expectGrid(page, "Weights", flipped);
    await expectGrid(page, "Output", output.values.with(0, after.code));
    await expectText(
      page.locator(".model-effect"),
      `1 of 4 outputs moved; [0, 0] went from ${before.code} to ${after.code}.`,
    );

    const { name, bytes } = await downloadedBy(page, "Download the edited file");
    assert.equal(name, "torch_traced_fbgemm-edited.pt");
    const original = unzipSync(readFixture(TRACED));
    const [storage] = Object.entries(original).find(([, content]) =>
      Buffer.from(Int8Array.from(weights).buffer).equals(content),
    );
    assert.deepEqual({ ...unzipSync(bytes) }, { ...original, [storage]: Uint8Array.from(flipped) });
  });

  test("keeps a file and its edits through a bad file and another view", async (t) => {
    const page = await openLayer(t, TRACED, "fc");
    await enter(page, { weight: "3, 5" });
    await eventually(() => field(page, "code").inputValue(), String(recorded("fc.weight")[23]));
    await enter(page, { code: "-7" });
    const edited = recorded("fc.weight").with(23, -7);
    await expectGrid(page, "Weights", edited);

    await dropModel(page, { "cut.pt": readFixture(TRACED).subarray(0, 500) });
    await expectText(page.getByRole("alert"), /^cut\.pt did not open: .*(short|damaged)/);
    await expectGrid(page, "Weights", edited);

    await page.getByRole("button", { name: "Open the weights in the Tensor view" }).click();
    await eventually(() => numbersOf(cells(page, "Codes")), edited);
    await page.getByRole("link", { name: "Model", exact: true }).click();
    await expectGrid(page, "Weights", edited);

    await showPanel(page, "Changes");
    await expectText(page.getByRole("list", { name: "Changes" }), /\[3, 5\]Code 80 to -7/);
    await page.getByRole("button", { name: /^Undo .*\[3, 5\]/ }).click();
    await showPanel(page, "Layer");
    await expectGrid(page, "Weights", recorded("fc.weight"));

    await page.reload();
    await expectText(page.getByRole("alert"), /made with a file/);
  });

  for (const [name, layer] of [
    [TRACED, "stem.0"],
    ["onnx_qdq.onnx", "grouped"],
    ["tflite_int8.tflite", "2_depthwise_conv_2d"],
  ]) {
    test(`finds the input and the weight of each product in ${name}`, async (t) => {
      const page = await openLayer(t, name, layer);
      const { shape, values } = runOf(truthOf(name), layer).output;
      const channelsLast = name.endsWith("tflite");
      const index = channelsLast ? [0, 0, 1, shape[3] - 1] : [0, shape[1] - 1, 1, 1];
      const flat = index.reduce((position, at, axis) => position * shape[axis] + at);
      await enter(page, { cell: index.join(", ") });
      await eventually(() => numbersOf(page.getByLabel("selected output")), [values[flat]]);
      for (const product of [3, 4]) {
        await page.getByRole("button", { name: `Product ${product}` }).click();
        const row = page.locator(".terms tbody tr").nth(product).locator("td");
        const lit = async () => [
          ...(await numbersOf(selectedCell(page, "Input"))),
          ...(await numbersOf(selectedCell(page, "Weights"))),
        ];
        await eventually(lit, (await numbersOf(row)).slice(0, 2));
      }
    });
  }

  test("asks for what a state dict lacks, and names the rule behind a number", async (t) => {
    const name = "torch_state_qnnpack.pt";
    const page = await openLayer(t, name, "fc");
    const { options, output } = runOf(truthOf(name), "fc");
    const given = (option) => options[options.indexOf(option) + 1];
    await eventually(() => textsOf(parametersOf(page, "Input")), ["unknown", "unknown"]);
    await expectText(page.locator("[data-part=scales] .prose p"), /^fc\.scale is not the weights/);
    await enter(page, {
      input_scale: given("--input-scale"),
      input_zero_point: given("--input-zero-point"),
      like: "qnnpack",
    });
    await expectGrid(page, "Output", output.values);
    await enter(page, { got: JSON.stringify([output.values]) });
    await eventually(() => matchingRules(page), /qnnpack/i);
    // Nothing in a state dict says which layer feeds which.
    assert.equal(await page.locator("[data-feeds-next]").count(), 0);
    await expectText(page.locator(".model-lacking"), /That is a guess/);
  });

  test("takes a layer's input as real values, or as a column of codes", async (t) => {
    const page = await openLayer(t, TRACED, "fc");
    const { scale, zero_point: zeroPoint } = truth.layers.fc.input;
    const codes = runOf(truth, "fc").input.values;
    const reversed = codes.toReversed();
    await enter(page, { input: reversed.map((code) => (code - zeroPoint) * scale).join() });
    await page.getByText("taken as real values").waitFor();
    await expectGrid(page, "Input", reversed);
    await dropFile(page, "input", "floats.npy", npyFile([codes.length, 1], codes));
    await page.getByText("taken as codes").waitFor();
    const { values } = runOf(truth, "fc").output;
    await expectGrid(page, "Output", values);
    assert.equal(String((await downloadedBy(page, "Save as CSV")).bytes), `${values.join()}\n`);
  });

  test("draws an arrow only along an edge, and runs nothing on an outdated zero point", async (t) => {
    const page = await open(t, "#/model");
    await dropModel(page, { "qdq.onnx": readFixture("onnx_qdq.onnx") });
    await expectText(layerButton(page, "residual"), /and from depthwise$/);

    await showPanel(page, "Tensors");
    await page.getByRole("button", { name: "x_zero_point" }).click();
    await page.getByText(/^Element \[\] is/).waitFor();
    await enter(page, { code: "50" });
    await showPanel(page, "Layer");
    await expectText(page.getByRole("alert"), /"x_zero_point" was changed/);

    const branching = readFileSync(
      new URL("../fixtures/graphs/litert.int8.tflite", import.meta.url),
    );
    const model = await openModel(branching);
    const { nodes } = model.graph;
    model.dispose();
    await dropModel(page, { "branches.tflite": branching });
    await layerButton(page, nodes[0].name).waitFor();
    const arrows = await page
      .locator(".model-flow ol > li")
      .evaluateAll((items) => items.slice(0, -1).map(({ dataset }) => "feedsNext" in dataset));
    const edges = arrows.map((_, at) => nodes[at + 1].inputs.includes(nodes[at].outputs[0]));
    assert.ok(edges.includes(false));
    assert.deepEqual(arrows, edges);
  });

  test("takes an ONNX model and then its data file, and exports a layer", async (t) => {
    const name = "onnx_external.onnx";
    const page = await open(t, "#/model");
    await dropModel(page, { [name]: readFixture(name) });
    await page.getByText("stays in this tab").waitFor();
    await dropModel(page, { "onnx_external.data": readFixture("onnx_external.data") });
    await eventually(() => page.locator(".model-glyph canvas").count().then(Boolean), true);
    await chooseLayer(page, name, "gemm_quant");
    await showPanel(page, "Export");
    await enter(page, { scope: "layer", format: "csv" });
    const { name: fileName, bytes } = await downloadedBy(page, "Download the export");
    assert.equal(fileName, "onnx_external-gemm_quant.csv");
    const column = (array) =>
      String(bytes)
        .split(/\r?\n/)
        .filter((line) => line.startsWith(`${array},`))
        .map((line) => Number(line.split(",").at(-1)));
    assert.deepEqual(column("gemm_quant.weight"), truthOf(name).arrays["gemm_quant.weight"].values);
    assert.deepEqual(
      column("gemm_quant.golden_output"),
      runOf(truthOf(name), "gemm_quant").output.values,
    );
  });

  test("audits a file", async (t) => {
    const page = await openLayer(t, TRACED, "fc");
    await showPanel(page, "Audit");
    const weights = recorded("fc.weight");
    const unsafe = weights.filter((code, k) => k % 2 && Math.abs(code + weights[k - 1]) > 128);
    const finding = page.locator(".model-findings li", {
      has: page.getByText("fc", { exact: true }),
    });
    await expectText(finding.locator(".model-pairs"), `${unsafe.length} of 12 pairs unsafe`);
    await expectText(page.getByRole("list", { name: "Evidence" }), /^(Hint|Proof)/);
  });

  test("windows a wide tensor, and treats its name as text", async (t) => {
    const layer = "../<img src=x>/a";
    const values = Float32Array.from({ length: 40 * 300 }, (_, flat) => flat);
    const page = await open(t, "#/model");
    const file = safetensorsFile({ [`${layer}.weight`]: { shape: [40, 300], values } });
    await dropModel(page, { "floats.safetensors": file });
    await page.getByRole("heading", { name: layer, exact: true }).waitFor();
    await selectedCell(page, "Weights").press("End");
    await page.keyboard.press("PageDown");
    await expectText(page.locator("td:focus"), String(8 * 300 + 299));
    assert.ok((await gridCells(page, "Weights").count()) <= 128);

    await showPanel(page, "Export");
    await enter(page, { scope: "layer" });
    const { name } = await downloadedBy(page, "Download the export");
    assert.equal(name, "floats-img_src_x_a.npz");
  });

  test("keeps a sample's state in the link, and explains a broken one", async (t) => {
    const page = await open(
      t,
      "#/model?sample=convnet&layer=fc&weight=2,3&edits=fc.weight[2,3]=-9",
    );
    await eventually(() => numbersOf(selectedCell(page, "Weights")), [-9]);
    await page.getByRole("button", { name: "Bit 0" }).click();
    await eventually(() => decodeURIComponent(page.url()), /edits=.*\[2,3\]=-10(&|$)/);
    await page.goBack();
    await eventually(() => numbersOf(selectedCell(page, "Weights")), [-9]);

    await page.goto(page.url().replace(/#.*/, "#/model?layer=nope&edits=fc.weight[0,0]=999"));
    await expectText(page.getByRole("alert"), /no layer called “nope”[^]*999/);
  });

  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 360],
  ]) {
    test(`is accessible and fits at ${width} px, ${colorScheme}`, async (t) => {
      const viewport = { width, height: 900 };
      const page = await open(t, "#/model?edits=conv1.weight[0,0,0,0]=5", {
        colorScheme,
        viewport,
      });
      const landmarks = {
        Layer: ".terms",
        Audit: ".model-findings",
        Tensors: ".model-editor",
        Changes: ".model-changes p",
        Export: "[name=format]",
      };
      for (const [panel, landmark] of Object.entries(landmarks)) {
        await showPanel(page, panel);
        await page.locator(landmark).waitFor();
        await page.locator("[data-busy=false]").waitFor({ state: "attached" });
        await expectAccessible(page);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, panel);
      }
    });
  }
});
