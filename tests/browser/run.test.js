import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { openModel } from "zeropoint/models";
import { downloadedBy, dropModel, expectText, selectedCell, showPanel } from "./modelView.js";
import { enter, eventually, expectAccessible, field, textOf, usePlayground } from "./playground.js";

const DIGITS = "#/model?sample=digits&panel=run";
const fixture = (name) => readFileSync(new URL(`../fixtures/graphs/${name}`, import.meta.url));
const result = (page) => page.getByRole("region", { name: "The result" });
const node = (page, name) =>
  page.getByRole("group", { name: "Graph" }).getByTitle(name, { exact: true });
const pick = (page, name, fileName, buffer) =>
  page.locator(`input[name="${name}"]`).setInputFiles({ name: fileName, mimeType: "", buffer });

/** A tensor of the sample's run on its seven in TFLite Micro, by its index in the file. */
async function recorded(index) {
  const dump = await openModel(fixture("tflite.seven.safetensors"));
  const { values } = dump.asDump().find(({ name }) => name === String(index));
  dump.dispose();
  return values;
}

describe("running a whole model", () => {
  const open = usePlayground();

  test("drills from the prediction through the graph to a code", async (t) => {
    const page = await open(t, DIGITS);
    await expectText(page.getByLabel("prediction"), "7");
    await node(page, "4_add").click();
    await page.keyboard.press("ArrowDown");
    await page.getByRole("heading", { name: "5_max_pool_2d" }).waitFor();
    await selectedCell(page, "Output").click();
    await page.keyboard.press("ArrowRight");
    await expectText(page.getByLabel("selected output"), String((await recorded(11))[8]));
    const { bytes } = await downloadedBy(page, "Save as CSV");
    assert.deepEqual(
      String(bytes).trim().split(/[,\n]/).map(Number),
      Array.from(await recorded(11)),
    );
    await expectAccessible(page);
  });

  test("reads a drawn digit, and explains an input of the wrong size", async (t) => {
    const page = await open(t, DIGITS);
    await page.getByRole("button", { name: "Clear the drawing" }).click();
    await page.getByRole("application", { name: "Drawing pad" }).focus();
    for (const key of ["Space", ...Array(6).fill("ArrowDown")]) await page.keyboard.press(key);
    await expectText(page.getByLabel("prediction"), "1");
    await enter(page, { model_input: "1, 2, 3" });
    await expectText(page.getByRole("alert"), /must be float32 of shape \[1, 8, 8, 1\]/);
  });

  test("takes a picture, and says how it read the pixels", async (t) => {
    const page = await open(t, DIGITS);
    const png = await page.evaluate(() => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 80, height: 80 });
      const context = Object.assign(canvas.getContext("2d"), {
        strokeStyle: "white",
        lineWidth: 14,
      });
      context.ellipse(40, 40, 19, 33, 0, 0, 7);
      context.stroke();
      return canvas.toDataURL().split(",")[1];
    });
    await pick(page, "image_file", "zero.png", Buffer.from(png, "base64"));
    await expectText(page.getByLabel("prediction"), "0");
    await page.getByText("values from 0 to 1, which is a guess").waitFor();
  });

  test("marks where an edit spreads, and nothing before it", async (t) => {
    const page = await open(t, `${DIGITS}&edits=3_conv_2d.weight[0,1,1,0]=127`);
    await expectText(result(page), /first parts from the model without its edits in 3_conv_2d/);
    await expectText(node(page, "4_add"), /\d+ differ/);
    assert.equal(await textOf(node(page, "2_conv_2d")), "2_conv_2d");
  });

  test("runs a dropped model on a dump's inputs, and names the dump's engine", async (t) => {
    const page = await open(t, "#/model");
    await dropModel(page, { "all.tflite": fixture("litert.int8.tflite") });
    await page.getByRole("region", { name: "Layers" }).waitFor();
    await showPanel(page, "Run");
    await pick(page, "dump_file", "dump.safetensors", fixture("litert.int8.safetensors"));
    await expectText(result(page), /The first difference is in/);
    await result(page).getByRole("button", { name: "litert", exact: true }).click();
    await expectText(result(page), /The dump matches LiteRT's default interpreter/);
    for (const panel of ["Layer", "Run"]) await showPanel(page, panel);
    await expectText(result(page), /The dump matches/);
    await eventually(() => field(page, "engine").inputValue(), "litert");
  });

  test("runs a traced model whose file has no shape, down to a node that is no layer", async (t) => {
    const page = await open(t, "#/model?sample=convnet&panel=run");
    await expectText(result(page), /to the bit.*float32, 1 × 10/is);
    await node(page, "flatten").click();
    await expectText(
      page.getByRole("region", { name: "The selected layer" }),
      /uint8 tensor, 1 × 48/,
    );
    await expectAccessible(page);
  });

  test("guesses a state dict's order, and matches PyTorch once it is typed", async (t) => {
    const page = await open(t, "#/model?sample=mlp&panel=run&engine=fbgemm");
    await expectText(result(page), /not exact.*the order is a guess/is);
    const order = "quant, linear1, relu, linear2, relu, linear3, relu, linear4, sigmoid, dequant";
    await field(page, "order").pressSequentially(order);
    await node(page, "sigmoid").waitFor();
    await pick(page, "dump_file", "dump.safetensors", fixture("fbgemm.mlp.safetensors"));
    await expectText(result(page), /to the bit.*The dump matches/is);
  });

  test("finds that an ONNX dump is from a CPU without VNNI", async (t) => {
    const page = await open(t, "#/model");
    await dropModel(page, { "all.onnx": fixture("qoperator.uint8.onnx") });
    await page.getByRole("region", { name: "Layers" }).waitFor();
    await showPanel(page, "Run");
    await pick(page, "dump_file", "dump.safetensors", fixture("qoperator.uint8.safetensors"));
    await result(page).getByRole("button", { name: "ONNX Runtime, pairs saturating" }).click();
    await eventually(() => field(page, "saturate_pairs").isChecked(), true);
  });
});
