import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  cells,
  dropFile,
  enter,
  eventually,
  expectAccessible,
  expectCells,
  expectSteps,
  field,
  matchingRules,
  npyFile,
  numbersOf,
  problemBeside,
  textOf,
  textsOf,
  usePlayground,
} from "./playground.js";

const FIRST_EXAMPLE = "#/tensor?data=[4,6,8]&scale=0.5&zero_point=1&dtype=int8";
const CHOICE = "How s and z were chosen";

/** Withholds messages to workers while `holdWorkers` is set, as if their job were long. */
function holdableWorkers() {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (...message) {
    if (!globalThis.holdWorkers) post.apply(this, message);
  };
}

describe("the Tensor view", () => {
  const open = usePlayground();

  test("quantizes typed tensors and shows a cell's steps", async (t) => {
    const page = await open(t, "#/tensor");
    await enter(page, { data: "[4, 6, 8]", dtype: "int8", scale: "0.5", zero_point: "1" });
    await expectCells(page, "Codes", [9, 13, 17]);
    await cells(page, "Real values").nth(1).click();
    await expectSteps(page, "Steps of cell [1]", { scale: "12", shift: "13", dequantize: "6" });

    await enter(page, { data: "[-1, 0, 1, 2]", dtype: "uint8", scale: "0.1", zero_point: "10" });
    await expectCells(page, "Codes", [0, 10, 20, 30]);
    await expectCells(page, "Error", [0, 0, 0, 0]);
    await expectSteps(page, "Steps of cell [0]", { round: "-10", shift: "0", dequantize: "-1" });
  });

  test("adopts the parameters of a quantized tensor's printout, until a scale is typed", async (t) => {
    const page = await open(t, "#/tensor");
    const printout =
      "tensor([-1., 0., 1., 2.], size=(4,), dtype=torch.quint8,\n" +
      "       quantization_scheme=torch.per_tensor_affine, scale=0.1, zero_point=10)";
    await enter(page, { data: printout, got: printout });
    await expectCells(page, "Codes", [0, 10, 20, 30]);
    await page.getByText("The printout’s uint8 is used").waitFor();
    await page.getByText("shows real values, rounded").first().waitFor();
    await eventually(() => matchingRules(page), /PyTorch/);
    await enter(page, { scale: "0.5" });
    await expectCells(page, "Codes", [-2, 0, 2, 4]);
  });

  test("moves one selection through all three maps by keyboard", async (t) => {
    const page = await open(t, "#/tensor?data=[[1,2],[3,4]]&scale=0.5");
    await cells(page, "Codes").first().press("ArrowDown");
    await page.keyboard.press("ArrowRight");
    await eventually(() => numbersOf(page.locator(".trio [aria-selected=true]")), [4, 8, 0]);
  });

  test("calibrates, with the steps for s and z", async (t) => {
    const page = await open(t, "#/tensor?data=[-1,1]&reduce_range=0");
    await expectSteps(page, CHOICE, { scale: "0.007843138", zero_point: "127" });
    await enter(page, { reduce_range: true });
    await expectSteps(page, CHOICE, { scale: "0.015748031", zero_point: "64" });
    await enter(page, { reduce_range: false, data: "3 3", dtype: "int8", symmetric: true });
    await expectSteps(page, CHOICE, { scale: "0.023529412", zero_point: "0" });
  });

  test("averages over batches", async (t) => {
    // The maximum moves halfway from 255 to 765, and 510 / 255 = 2.
    const page = await open(t, "#/tensor?data=[[0,255],[0,765]]&method=moving-average");
    await enter(page, { averaging_constant: "0.5", batches: true });
    await expectSteps(page, CHOICE, { scale: "2" });
  });

  test("clips an outlier by percentile, and searches a histogram", async (t) => {
    const page = await open(t, `#/tensor?data=${"1,2,".repeat(50)}100`);
    assert.equal(await page.locator(".histogram .tail").count(), 0);
    await enter(page, { method: "percentile", percentile: "90" });
    await eventually(() => page.locator(".histogram .tail").count(), 1);
    await enter(page, { method: "histogram" });
    await expectSteps(page, CHOICE, { zero_point: "0" });
  });

  test("quantizes dynamically", async (t) => {
    const page = await open(t, "#/tensor?data=[-127,128,0.5]&method=dynamic&like=onnxruntime");
    await expectCells(page, "Codes", [0, 255, 127]);
    await expectSteps(page, CHOICE, { scale: "1", zero_point: "127" });
  });

  test("sets per tensor beside per channel", async (t) => {
    // One scale is 1020 / 255 = 4; the first row's own is 1.
    const page = await open(t, "#/tensor?data=[[1,255],[4,1020]]");
    await expectCells(page, "Per tensor", [-1, 1, 0, 0]);
    await expectCells(page, "Per channel, axis 0", [0, 0, 0, 0]);
    const spans = await textsOf(page.locator(".channel-spans li b"));
    assert.deepEqual(spans, ["65 codes", "255 codes", "255 codes", "255 codes"]);
    await enter(page, { axis: "0" });
    await expectCells(page, "Codes", [1, 255, 1, 255]);
  });

  test("gives each block its own parameters", async (t) => {
    const page = await open(t, "#/tensor?data=9,9,9,9,9,9,9,9&like=onnxruntime");
    await enter(page, { scale: "1 2 3 4", zero_point: "1 2 3 4", block_size: "2" });
    await expectCells(page, "Codes", [10, 10, 6, 6, 6, 6, 6, 6]);
  });

  test("edits a code, flips a bit, and keeps both in the link", async (t) => {
    const page = await open(t, FIRST_EXAMPLE);
    await enter(page, { code: "11" });
    await expectCells(page, "Error", [1, 0, 0]);
    await cells(page, "Codes").nth(1).click();
    await page.getByLabel("Bit 7").click();
    await expectCells(page, "Codes", [11, -115, 17]);
    await expectSteps(page, "Edited cell [1]", { dequantize: "-58" });

    await page.reload();
    await expectCells(page, "Codes", [11, -115, 17]);
    await enter(page, { code: "128" });
    await eventually(() => problemBeside(page, "code"), /128/);
    await page.getByRole("button", { name: "Undo all" }).click();
    await expectCells(page, "Codes", [9, 13, 17]);
  });

  test("fake-quantizes, converts, multiplies and packs", async (t) => {
    const page = await open(t, "#/tensor?data=[0.4,1.1,1.5]&scale=0.5");
    await page.getByText("Fake quantization, packed bytes").click();
    await expectCells(page, "Fake-quantized", [0.5, 1, 1.5]);
    await expectCells(page, "Converted", [-127, -126, -125]);
    await enter(page, { times: "3" });
    await expectCells(page, "Multiplied", [1, 2, 3]);
    await eventually(
      () => textOf(page.locator("figcaption", { hasText: "Multiplied" })),
      /s = 1\.5,/,
    );
    await enter(page, { dtype: "uint4" });
    await eventually(() => textOf(page.locator(".bytes")), "21 03");
  });

  test("names the rule behind pasted codes", async (t) => {
    const page = await open(t, "#/tensor?data=[2.25,3]&scale=0.3");
    await enter(page, { got: "[7, 10]" });
    await eventually(() => matchingRules(page), /ONNX Runtime/);
  });

  test("reads dropped text and .npy files, and leaves them out of the link", async (t) => {
    const page = await open(t, FIRST_EXAMPLE);
    await dropFile(page, "data", "values.csv", Buffer.from("1,2\n3,4\n"));
    await expectCells(page, "Codes", [3, 5, 7, 9]);
    await dropFile(page, "data", "cube.npy", npyFile([2, 1, 2], [0, -1, 10, 100]));
    await expectCells(page, "Codes", [1, -1, 21, 127]);
    await page.getByText("cube.npy stays in this tab").waitFor();

    await page.goBack();
    await expectCells(page, "Codes", [3, 5, 7, 9]);
    await page.reload();
    await eventually(() => problemBeside(page, "data"), /Drop or paste it here again/);
  });

  test("leaves long text out of the link, and keeps it in its field", async (t) => {
    const page = await open(t, FIRST_EXAMPLE);
    const data = "1.25 2.25 3.25\n".repeat(200);
    await enter(page, { data });
    await page.getByText("too large for a link").waitFor();
    assert.equal(await field(page, "data").inputValue(), data);
    assert.ok(page.url().length < 200);
  });

  test("opens a 1024 × 1024 file", async (t) => {
    const page = await open(t, "#/tensor?data=0&scale=1");
    const values = Array.from({ length: 1024 * 1024 }, (_, flat) => flat % 251);
    const buffer = npyFile([1024, 1024], values);
    await field(page, "data_file").setInputFiles({ name: "large.npy", mimeType: "", buffer });
    await page.getByText("1024 × 1024").waitFor();
    await enter(page, { cell: "1023, 1023" });
    await expectSteps(page, "Steps of cell [1023, 1023]", { clamp: String(values.at(-1)) });
    assert.ok((await cells(page, "Codes").count()) < 100);
  });

  test("works on a large file in a worker, which can be cancelled", async (t) => {
    const page = await open(t, "#/tensor?data=0&scale=1", { beforeLoad: holdableWorkers });
    await page.evaluate(() => (globalThis.holdWorkers = true));
    const values = Array.from({ length: 200 * 200 }, (_, flat) => flat % 200);
    const buffer = npyFile([200, 200], values);
    await field(page, "data_file").setInputFiles({ name: "large.npy", mimeType: "", buffer });
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.getByText("Cancelled.").waitFor();
    await expectCells(page, "Codes", [0]);

    await page.evaluate(() => (globalThis.holdWorkers = false));
    await page.getByRole("button", { name: "Try again" }).click();
    await enter(page, { cell: "199, 150" });
    await expectSteps(page, "Steps of cell [199, 150]", { clamp: "150" });
    await page.getByLabel("Bit 0").click();
    await eventually(() => textOf(page.locator(".cell-sentence")), /edited to 151.*error of 1\./);
    await enter(page, { scale: "-1" });
    await eventually(() => problemBeside(page, "scale"), /-1/);
    await enter(page, { scale: "1" });
    await field(page, "got_file").setInputFiles({ name: "codes.npy", mimeType: "", buffer });
    await eventually(() => matchingRules(page), /PyTorch/);
  });

  test("takes a file dropped anywhere", async (t) => {
    const page = await open(t, FIRST_EXAMPLE);
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["1 2"], "values.txt"));
      return transfer;
    });
    await page.locator("h1").dispatchEvent("dragover", { dataTransfer });
    await page.getByText("Drop the file to quantize it").waitFor();
    await page.locator("h1").dispatchEvent("drop", { dataTransfer });
    await expectCells(page, "Codes", [3, 5]);
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("shows what an outlier costs the other values, by keyboard", async (t) => {
    // Fifteen steps reach 15 at s = 1, and 60 at s = 4, where 15 becomes the code 4.
    const page = await open(t, "#/tensor?data=[0,4,15,60]&dtype=uint4");
    const costs = async () => (await textsOf(page.locator(".costs tbody td"))).join("; ");
    await eventually(costs, "1; 16 of 16; 0; 4; 5 of 16; 0.5774");
    await field(page, "outlier").press("End");
    await eventually(costs, /^1; 16 of 16; 0; 12; 2 of 16;/);
    await eventually(() => page.url(), /outlier=180/);
    await expectCells(page, "Codes", [0, 1, 4, 15]);
    await page.getByRole("button", { name: "Put it back" }).click();
    await eventually(costs, /; 4; 5 of 16;/);
  });

  test("is accessible, on a phone in the dark too", async (t) => {
    const link = "#/tensor?data=[[1,-2,3],[4,50,6]]&edits=[[0,9]]&times=2&got=1,2,3,4,5,6";
    const page = await open(t, link);
    await expectAccessible(page);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 740 });
    await expectAccessible(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  test("takes an empty tensor", async (t) => {
    const page = await open(t, "#/tensor?data=[]");
    assert.equal(await page.getByText("No values").count(), 3);
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  for (const [fault, fields, name, message] of [
    ["ragged rows", { data: "[[1, 2], [3]]" }, "data", /./],
    ["text that is no number", { data: "[1, two]" }, "data", /two/],
    ["non-finite calibration data", { data: "[1, inf]" }, "data", /inf/],
    ["a bad axis", { axis: "5" }, "axis", /5/],
    ["a wrong count of scales", { axis: "0", scale: "1 2 3" }, "scale", /3/],
    ["a negative scale", { scale: "-1" }, "scale", /-1/],
    ["a zero point out of range", { scale: "1", zero_point: "256" }, "zero_point", /256/],
    ["a cell outside the tensor", { cell: "7, 0" }, "cell", /7/],
    ["too few expected codes", { got: "1 2 3" }, "got", /./],
  ]) {
    test(`explains ${fault} beside the field, and keeps the text`, async (t) => {
      const page = await open(t, "#/tensor?data=[[1,2],[3,4]]");
      await enter(page, fields);
      await eventually(() => problemBeside(page, name), message);
      assert.equal(await field(page, name).inputValue(), fields[name]);
    });
  }
});
