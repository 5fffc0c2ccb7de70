import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  cells,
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
  usePlayground,
} from "./playground.js";

const STEPS = "Steps of output";
const GIVEN =
  "#/matmul?a=[[1,2],[3,4]]&b=[[1,-1],[0.5,2]]" +
  "&a_scale=0.5&a_zero_point=1&b_scale=0.5&output_scale=0.5&output_zero_point=10";

describe("the Matmul view", () => {
  const open = usePlayground();
  const lit = (page, label) => numbersOf(cells(page, label).and(page.locator(".lit")));

  test("takes the codes behind a quantized tensor's printout", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=1,1&b=3,4");
    await enter(page, { a: "tensor([1., 2.], dtype=torch.quint8, scale=0.1, zero_point=10)" });
    await expectCells(page, "A codes", [20, 30]);
    await expectSteps(page, STEPS, { products: "180", accumulator: "110" });
  });

  test("quantizes real matrices, multiplies them and traces one output", async (t) => {
    const page = await open(t, GIVEN);
    await expectCells(page, "A codes", [3, 5, 7, 9]);
    await expectCells(page, "B codes", [2, -2, 1, 4]);
    await expectCells(page, "Float answer", [2, 3, 5, 5]);
    await expectCells(page, "Output", [14, 16, 20, 20]);

    await cells(page, "Output").nth(1).click();
    await eventually(() => lit(page, "B codes"), [-2, 4]);
    assert.deepEqual(await lit(page, "A codes"), [3, 5]);
    const terms = await numbersOf(page.locator(".terms tbody td:not(.waterfall)"));
    assert.deepEqual(terms, [3, -2, -6, -6, 5, 4, 20, 14]);
    await expectSteps(page, STEPS, {
      products: "14",
      accumulator: "12",
      clamp: "16",
      dequantize: "3",
    });

    await cells(page, "A").nth(2).click();
    await expectSteps(page, "Quantizing A [1, 0]", { scale: "6", clamp: "7" });
  });

  test("adds a bias and applies ReLU", async (t) => {
    const page = await open(t, GIVEN);
    await enter(page, { bias: "1, -4" });
    await expectCells(page, "Output", [16, 8, 22, 12]);
    await enter(page, { relu: true });
    await expectCells(page, "Output", [16, 10, 22, 12]);
    await expectCells(page, "Float answer", [3, 0, 6, 1]);
  });

  test("calibrates pasted matrices, per tensor or per column", async (t) => {
    // A's scale is 1. B's is 2 for the tensor, and 2 and 1 for its columns.
    const page = await open(t, "#/matmul");
    await enter(page, { a: "255 10", b: "-255 -127.5\n20 10" });
    await expectCells(page, "A codes", [255, 10]);
    await expectCells(page, "B codes", [-128, -64, 10, 5]);
    await enter(page, { per_column: true });
    await expectCells(page, "B codes", [-128, -128, 10, 10]);
  });

  test("is exact unless pairs are asked to saturate", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=255,255&b=127,127");
    await expectCells(page, "Accumulators", [64770]);
    assert.match(await textOf(page.locator(".lanes")), /1 of 1 pair would clip/);
    await enter(page, { saturate_pairs: true });
    await expectCells(page, "Accumulators", [32767]);
    assert.match(
      await textOf(page.locator(".lane")),
      /255 × 127 \+ 255 × 127.*32767 clipped from 64770/,
    );
  });

  test("takes a zero point for each column", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=[[3,5]]&b=[[2,2],[4,4]]");
    await enter(page, { a_zero_point: "1", b_zero_point: "0, 3" });
    await expectCells(page, "Accumulators", [20, 2]);
  });

  test("finds that saturation turns 255 into 79", async (t) => {
    const page = await open(
      t,
      "#/matmul?inputs=codes&a=255,255&a_zero_point=144&b=114,113&output_scale=1",
    );
    await expectCells(page, "Output", [255]);
    await enter(page, { got: "79" });
    await eventually(() => matchingRules(page), /fbgemm.*pairs saturating/i);
    await page.getByLabel("Rules that match").getByRole("button").first().click();
    await expectCells(page, "Output", [79]);
  });

  test("diagnoses one accumulator of a larger product", async (t) => {
    const page = await open(
      t,
      "#/matmul?inputs=codes&a=[[1,1],[255,255]]&b=[[1,127],[1,127]]&cell=1,1",
    );
    await enter(page, { got: "32767" });
    await eventually(() => matchingRules(page), /pairs saturating/);
  });

  test("clamps, and recognises wrapping", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=100&b=100&output_scale=0.2&got=80");
    await expectCells(page, "Output", [255]);
    await page.locator(".finding [data-slip=wrap]").waitFor();
  });

  test("rescales as the chosen framework does", async (t) => {
    const page = await open(
      t,
      "#/matmul?inputs=codes&a=5&b=1&a_dtype=int8&output_scale=4&like=tflite",
    );
    await expectCells(page, "Output", [2]);
    await enter(page, { like: "tflite-single" });
    await expectCells(page, "Output", [1]);
  });

  test("shows the way to an output, and the algebra behind it", async (t) => {
    const page = await open(t, `${GIVEN}&cell=0,1`);
    await eventually(() => numbersOf(page.locator(".route b")), [14, 12, 6, 16, 3]);
    assert.deepEqual(
      await numbersOf(page.locator(".derivation b")),
      [0.5, 0.5, 12, 12, 14, 2, 0, 0],
    );
    await page.getByRole("button", { name: "Take out zero points" }).press("Enter");
    await page.locator("[data-step=accumulator][aria-current]").waitFor();
    await eventually(() => page.url(), /step=accumulator/);
  });

  test("writes the multiplier as an integer and a shift", async (t) => {
    // 1 / 4 is 0.01 in binary: 2^30 / 2^31, shifted right by one. 5 / 4 rounds twice to 2.
    const page = await open(t, "#/matmul?inputs=codes&a=5&b=1&output_scale=4");
    await eventually(() => numbersOf(page.locator(".binary b")), [-1, 2 ** 30]);
    assert.equal(
      (await textOf(page.locator(".binary-digits"))).replace("\n", ""),
      "0.01".padEnd(34, "0"),
    );
    assert.deepEqual(await numbersOf(page.locator(".ways td.integer")), [1, 2, 1]);
  });

  test("shows that reduce_range keeps pairs within their lanes", async (t) => {
    const page = await open(t, "#/matmul");
    await page.getByRole("link", { name: "See some that do not" }).click();
    await eventually(() => textOf(page.locator(".lanes-summary")), "2 of 3 pairs clipped.");
    await enter(page, { reduce_range: true });
    await eventually(() => textOf(page.locator(".lanes-summary")), /^Every pair/);
  });

  test("multiplies, traces and diagnoses large matrices in a worker", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=0&b=0");
    const worker = page.waitForEvent("worker");
    for (const [name, code] of [
      ["a_file", 255],
      ["b_file", 127],
    ]) {
      const buffer = npyFile([100, 100], Array(100 * 100).fill(code));
      await field(page, name).setInputFiles({ name: "codes.npy", mimeType: "", buffer });
    }
    await worker;
    await page.getByText("100 × 100").first().waitFor();
    await enter(page, { cell: "99, 98", got: String(50 * 32767) });
    await expectSteps(page, `${STEPS} [99, 98]`, { accumulator: String(100 * 255 * 127) });
    await eventually(() => matchingRules(page), /pairs saturating/);
  });

  test("is accessible, on a phone in the dark too", async (t) => {
    const link = "#/matmul?a=1,0.9,0.2&b=1,0.8,-0.3&bias=0.1&saturate_pairs=1&step=bias";
    const page = await open(t, link);
    await expectAccessible(page);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 740 });
    await expectAccessible(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  test("traces a dynamic Linear", async (t) => {
    const page = await open(t, "#/matmul?op=dynamic&inputs=codes&a=-1,254,0.5&b=0,0,1");
    await expectCells(page, "Output", [1]);
    await enter(page, { like: "qnnpack" });
    await expectCells(page, "Output", [0]);
    await expectSteps(page, STEPS, { accumulator: "0" });
  });

  test("pads a convolution with the input's zero point", async (t) => {
    const page = await open(
      t,
      "#/matmul?op=conv2d&inputs=codes&a=[[1,2],[3,4]]&a_zero_point=1&b=[[1,1],[1,1]]&output_scale=1",
    );
    await expectCells(page, "Output", [6]);
    await enter(page, { padding: "1" });
    await expectCells(page, "Output", [0, 1, 1, 2, 6, 4, 2, 5, 3]);
    await cells(page, "Output").nth(5).click();
    await eventually(() => lit(page, "Input codes"), [2, 4]);
    await expectSteps(page, STEPS, { products: "8", accumulator: "4" });
    await enter(page, { stride: "2" });
    await expectCells(page, "Output", [0, 1, 2, 3]);
    await enter(page, { stride: "", dilation: "2" });
    await expectCells(page, "Output", [3, 2, 1, 0]);
  });

  test("keeps a grouped convolution's channels apart", async (t) => {
    const page = await open(
      t,
      "#/matmul?op=conv2d&inputs=codes&a=[[[2]],[[3]]]&b=[[[[5]]],[[[7]]]]&groups=2&output_scale=1&cell=0,1,0,0",
    );
    await expectCells(page, "Output", [10, 21]);
    assert.deepEqual(await lit(page, "Input codes"), [3]);
  });

  for (const [fault, fields, name, message] of [
    ["mismatched shapes", { b: "1 2\n3 4\n5 6" }, "b", /3/],
    ["ragged rows", { a: "1 2\n3" }, "a", /./],
    ["a wrong count of scales", { b_scale: "1 2 3" }, "b_scale", /3/],
    ["a zero output scale", { output_scale: "0" }, "output_scale", /scale/i],
    ["a zero point out of range", { a_zero_point: "-1" }, "a_zero_point", /-1/],
    [
      "a bias beyond int32",
      { like: "qnnpack", b_scale: "7.843e-10", bias: "5, 5" },
      "bias",
      /int32/,
    ],
  ]) {
    test(`explains ${fault} beside the field, and keeps the text`, async (t) => {
      const page = await open(t, GIVEN);
      await enter(page, fields);
      await eventually(() => problemBeside(page, name), message);
      assert.equal(await field(page, name).inputValue(), fields[name]);
    });
  }
});
