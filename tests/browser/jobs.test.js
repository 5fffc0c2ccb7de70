// The Model view's campaigns, quantizing and whole exports, beside the command line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { text } from "../cli/cli.js";
import { folderWithSamples } from "../manual/pages.js";
import { downloadedBy, showPanel } from "./modelView.js";
import { enter, expectAccessible, textsOf, type, usePlayground } from "./playground.js";

const press = (page, name) => page.getByRole("button", { name }).click();

function written(t, words, file) {
  const cwd = folderWithSamples(t);
  text(`${words} -o ${file}`, { cwd });
  return readFileSync(join(cwd, file));
}

describe("jobs on a whole model", () => {
  const open = usePlayground();

  test("charts a campaign, whose trials are the command line's", async (t) => {
    const page = await open(t, "#/model?sample=digits&panel=faults&engine=litert");
    await type(page, "trials", "3");
    await press(page, "Run the campaign");
    await page.getByText("96 of 96 trials, on 64 inputs.").waitFor();
    const chart = page.getByRole("region", { name: "Harm by tensor and bit" });
    assert.equal(await chart.getByRole("button").count(), 4 * 8);
    const words = "faults digits.tflite digits.npy --like litert --labels labels.csv --trials 3";
    const { bytes } = await downloadedBy(page, "Save the trials as CSV");
    assert.equal(String(bytes), String(written(t, words, "trials.csv")));
    await expectAccessible(page);

    await showPanel(page, "Audit");
    await showPanel(page, "Faults");
    await enter(page, { trials: "4" });
    await page.getByText("The settings have changed since.").waitFor();
  });

  test("keeps the finished trials after Cancel", async (t) => {
    const page = await open(t, "#/model?sample=digits&panel=faults&bit_error_rate=1e-3&trials=9e4");
    await press(page, "Run the campaign");
    await page.getByRole("group", { name: "Estimates" }).waitFor();
    await press(page, "Cancel");
    const { bytes } = await downloadedBy(page, "Save all as JSON");
    const report = JSON.parse(bytes);
    assert.deepEqual([report.complete, report.baseline_accuracy], [false, 1]);
    assert.ok(report.trials.length > 0);
  });

  test("names labels of the wrong count", async (t) => {
    const page = await open(t, "#/model?sample=digits&panel=faults");
    const file = { name: "few.csv", mimeType: "", buffer: Buffer.from("1\n2\n3\n") };
    await page.locator('input[name="labels_file"]').setInputFiles(file);
    await press(page, "Run the campaign");
    await page.getByText(/3 labels/).waitFor();
  });

  test("ranks a float model's layers, and leaves the worst in floats", async (t) => {
    const page = await open(t, "#/model?sample=digits-float&panel=quantize");
    await press(page, "Quantize the model");
    const ranking = page.getByRole("table", { name: "Layers by error" });
    await ranking.waitFor();
    const [worst] = await textsOf(ranking.getByRole("rowheader"));
    await expectAccessible(page);
    await ranking.getByRole("checkbox").first().click();
    await page.getByText("quantize again").waitFor();
    await press(page, "Quantize the model");
    const { bytes } = await downloadedBy(page, "Download it as ONNX");
    const words = `quantize-model digits-float.onnx --calibrate-on digits.npy --skip ${worst}`;
    assert.deepEqual(bytes, written(t, words, "out.onnx"));
  });

  test("exports C with narrow multipliers, and shows what they cost", async (t) => {
    const page = await open(t, "#/model?sample=digits&panel=export&format=c");
    await type(page, "multiplier_bits", "8");
    const { name, bytes } = await downloadedBy(page, /^Download/);
    assert.match(name, /\.c$/);
    assert.deepEqual(bytes, written(t, "export digits.tflite --multiplier-bits 8", "model.c"));
    await page.getByRole("table", { name: "Codes that differ with such multipliers" }).waitFor();
  });
});
