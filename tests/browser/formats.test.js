import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { downloadedBy, dropModel, expectText, selectedCell } from "./modelView.js";
import {
  enter,
  eventually,
  expectAccessible,
  field,
  problemBeside,
  textsOf,
  usePlayground,
} from "./playground.js";

const valueIn = (page, format) => page.getByLabel(`Value in ${format}`, { exact: true });
const bitOf = (page, format, bit) =>
  page
    .getByRole("group", { name: `Bits of ${format}`, exact: true })
    .getByRole("button", { name: `Bit ${bit} is` });
const sentence = (page) => page.locator(".block-cell p");
const litBytes = (page) =>
  textsOf(page.getByLabel("Bytes", { exact: true }).locator("[aria-pressed=true]"));

describe("the Formats view", () => {
  const open = usePlayground();

  test("puts a number on each grid, and follows a clicked bit", async (t) => {
    const page = await open(t, "#/formats");
    await expectText(valueIn(page, "float8_e4m3fn"), "0.3125");
    await expectText(valueIn(page, "float4_e2m1fn"), "0.5");
    // The exponent 0101 becomes 1101.
    await bitOf(page, "float8_e4m3fn", 6).click();
    await eventually(() => field(page, "x").inputValue(), "80");
    await expectText(valueIn(page, "float4_e2m1fn"), "6");

    await field(page, "x").fill("0");
    await bitOf(page, "float8_e5m2", 7).click();
    await expectText(valueIn(page, "float8_e5m2"), "-0");
    await expectText(valueIn(page, "float8_e5m2fnuz"), "0");

    await page.getByRole("button", { name: "float8_e4m3fn", exact: true }).click();
    await field(page, "x").fill("");
    await field(page, "x").pressSequentially("-4.65e2");
    await expectText(valueIn(page, "float8_e4m3fn"), /^nan$/i);
    await field(page, "cast").selectOption("onnxruntime");
    await expectText(valueIn(page, "float8_e4m3fn"), "-448");
  });

  test("links a block's bytes to its values, and flips their bits", async (t) => {
    const page = await open(t, "#/formats");
    await enter(page, { values: `-4 1.4${" 0".repeat(30)}` });
    await page.getByRole("button", { name: "Byte 3 is 8b" }).click();
    await expectText(sentence(page), /Value 1 has the code 11.*1\.5/);
    assert.deepEqual(await litBytes(page), ["00", "38", "8b"]);
    await page.getByRole("button", { name: "Byte 3 is 8b" }).click();
    await bitOf(page, "q4_0", 0).click();
    await expectText(sentence(page), /Value 17 has the code 9.*0\.5/);
    await page.reload();
    await eventually(() => litBytes(page), ["00", "38", "9b"]);
    await page.getByRole("slider", { name: "Chosen value" }).press("ArrowLeft");
    await expectText(sentence(page), /Value 16 has the code 8/);
  });

  test("shows every block format, and bytes from a file", async (t) => {
    const page = await open(t, "#/formats");
    await sentence(page).waitFor();
    for (const option of await field(page, "format").locator("option").all()) {
      const format = await option.getAttribute("value");
      await field(page, "format").selectOption(format);
      await bitOf(page, format, 0).click();
      await eventually(() => field(page, "flips").inputValue(), "0:0");
      assert.equal(await page.getByRole("alert").count(), 0, format);
    }
    // IQ4_NL's lowest level is −127, and 0x3800 is 0.5.
    await enter(page, { packed: `0x00, 0x38, ${"F0 ".repeat(16)}` });
    await expectText(sentence(page), /code 0.*-63\.5/);
  });

  test("ranks the formats on a typed tensor", async (t) => {
    const page = await open(t, "#/formats");
    await enter(page, { data: `4${" 1.0625".repeat(31)}` });
    const row = page.getByLabel("Formats by error").getByRole("row", { name: /^mxfp4/ });
    await expectText(row, /4\.25.*0\.0625$/);
  });

  test("explains bad input beside its field", async (t) => {
    const page = await open(t, "#/formats?flips=0:9&x=1,2,3");
    await eventually(() => problemBeside(page, "flips"), /bit 9/);
    await eventually(() => problemBeside(page, "x"), /one number/);
    await enter(page, { values: "1 2 3", data: "1 nan" });
    await eventually(() => problemBeside(page, "values"), /whole blocks/);
    await page.getByText(/The ranking failed.*cannot be measured/).waitFor();
  });

  for (const [width, colorScheme] of [
    [1280, "light"],
    [360, "dark"],
  ]) {
    test(`is accessible, and fits, at ${width} px in the ${colorScheme} theme`, async (t) => {
      const page = await open(t, "#/formats", { viewport: { width, height: 800 }, colorScheme });
      await page.getByLabel("Formats by error").waitFor();
      await expectAccessible(page);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
    });
  }
});

describe("the Model view, on low-bit files", () => {
  const open = usePlayground();

  test("edits one code of a GGUF within its byte", async (t) => {
    const page = await open(t, "#/model?sample=gguf&layer=blk.0.attn_q&weight=0,16");
    await expectText(page.getByLabel("Steps that decode"), /bits 4 to 7 of byte 2/);
    const code = Number(await selectedCell(page, "Weights").textContent());
    await page.getByRole("button", { name: "Bit 3 is" }).click();
    await expectText(selectedCell(page, "Weights"), String(code ^ 8));
    const { bytes } = await downloadedBy(page, /^Download/);
    const sample = await readFile(new URL("../../web/public/samples/tiny.gguf", import.meta.url));
    assert.deepEqual([...bytes.map((byte, at) => byte ^ sample[at]).filter(Boolean)], [0x80]);

    await page.getByRole("button", { name: "Rank the formats on it" }).click();
    await page.getByLabel("Formats by error").waitFor();
  });

  test("takes GPTQ's version from the user", async (t) => {
    const page = await open(t, "#/model");
    const file = await readFile(new URL("../fixtures/low_bit/gptq.safetensors", import.meta.url));
    await dropModel(page, { "gptq.safetensors": file });
    const zeroPoint = async () =>
      Number(await page.locator('[data-step="zero_point"] .step-result').last().textContent());
    const first = await zeroPoint();
    await page.getByText("Say what this checkpoint does not record").click();
    await field(page, "gptq_version").selectOption("2");
    await eventually(zeroPoint, first - 1);
  });
});
