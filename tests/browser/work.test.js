// The user's work is neither lost nor altered, its errors are seen, and its results get out.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { expectText, showPanel } from "./modelView.js";
import {
  enter,
  eventually,
  expectCells,
  field,
  problemBeside,
  usePlayground,
} from "./playground.js";
import { follow } from "./snippets.js";

const PERSON = { delay: 120 };
const square = (side, at = (flat) => flat % 97) =>
  Array.from({ length: side }, (_, row) =>
    Array.from({ length: side }, (_, column) => at(row * side + column)).join(","),
  ).join("\n");
const drop = (page, name, text) =>
  field(page, `${name}_file`).setInputFiles({
    name: "data.csv",
    mimeType: "",
    buffer: Buffer.from(text),
  });
const linked = (page, name) => new URLSearchParams(page.url().split("?")[1]).get(name);

async function typeCode(page, text) {
  await field(page, "code").selectText();
  await field(page, "code").pressSequentially(text, PERSON);
  await page.keyboard.press("Enter");
}

async function saved(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return readFileSync(await download.path());
}

describe("the user's work", () => {
  const open = usePlayground();

  for (const side of [3, 13, 100, 1024]) {
    test(`a code is stored whole or not at all, and comes out, in a tensor of side ${side}`, async (t) => {
      const page = await open(t, "#/tensor?data=5&dtype=int8&scale=1");
      await drop(page, "data", square(side));
      await page.getByText(`${side} × ${side}`).first().waitFor();
      await typeCode(page, "200");
      await eventually(() => problemBeside(page, "code"), /200/);
      assert.equal(linked(page, "edits"), null);
      await typeCode(page, "-57");
      // −57 is 11000111. Two quick flips make it 11000100.
      for (const bit of [0, 1]) await page.getByTitle(`Bit ${bit}`).click();
      await expectText(page.locator(".cell-sentence"), /edited to -60/);
      assert.equal(
        String(await saved(page, "Save as CSV")),
        `${square(side, (flat) => (flat ? flat % 97 : -60))}\n`,
      );
    });
  }

  for (const side of [13, 100]) {
    test(`each picture of a product of side ${side} lies in its frame`, async (t) => {
      const page = await open(t, "#/matmul");
      for (const name of ["a", "b"]) await drop(page, name, square(side));
      await eventually(async () => (await page.locator(".overview").count()) >= 3, true);
      for (const overview of await page.locator(".overview").all()) {
        const [frame, picture] = [
          await overview.boundingBox(),
          await overview.locator("canvas").boundingBox(),
        ];
        assert.ok(Math.abs(frame.x - picture.x) <= 2 && picture.width <= frame.width);
      }
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      assert.match(String(await saved(page, "Save as .npy")), new RegExp(`\\(${side}, ${side}\\)`));
    });
  }

  test("edits that an option drops are offered back, and a long paste outlives a reload", async (t) => {
    const page = await open(t, "#/tensor");
    await enter(page, { data: square(40) });
    await enter(page, { code: "9" });
    await enter(page, { symmetric: true });
    await page.getByRole("button", { name: "Apply the edits again" }).click();
    await eventually(() => linked(page, "edits"), "[[0,9]]");
    await page.reload();
    await eventually(() => field(page, "data").inputValue(), square(40));
  });

  test("a model's layer, parameters and edits outlive another layer, and a reload", async (t) => {
    const file = fileURLToPath(new URL("../../web/public/samples/mlp.pt", import.meta.url));
    const page = await open(t, "#/model");
    const layer = (name) => page.getByRole("button", { name: new RegExp(`^${name}`) }).first();
    await field(page, "model_file").setInputFiles(file);
    await layer("linear2").click();
    await enter(page, { input_scale: "0.25", input_zero_point: "3", weight: "1, 2" });
    await page.getByText("Weight [1, 2] is").waitFor();
    await enter(page, { code: "9" });
    await layer("linear3").click();
    await page.getByRole("heading", { name: "linear3" }).waitFor();
    await layer("linear2").click();
    await eventually(() => linked(page, "input_scale"), "0.25");
    await page.reload();
    await field(page, "model_file").setInputFiles(file);
    await eventually(() => field(page, "code").inputValue(), "9");
    assert.equal(await field(page, "input_scale").inputValue(), "0.25");
  });

  test("two models at once are refused, and an export names the settings that reach it", async (t) => {
    const page = await open(t, "#/model?sample=convnet&saturate_pairs=1");
    await showPanel(page, "Export");
    await page.getByText("change the export: saturate pairs").waitFor();
    const files = ["a.pt", "b.pt"].map((name) => ({
      name,
      mimeType: "",
      buffer: Buffer.from("x"),
    }));
    await field(page, "model_file").setInputFiles(files);
    await page.getByText("several models").waitFor();
  });

  test("a problem that is off the screen is repeated on it", async (t) => {
    const page = await open(t, "#/model?sample=convnet", {
      viewport: { width: 1280, height: 400 },
    });
    await field(page, "input").pressSequentially("1,2", PERSON);
    const notice = page.getByRole("button", { name: "Go to the problem" });
    await eventually(() => notice.getAttribute("data-message"), /shape/);
    const { y, height } = await notice.boundingBox();
    assert.ok(y >= 0 && y + height <= 400);
    await notice.click();
    await notice.waitFor({ state: "detached" });
  });

  test("a rule that Matmul lists still gives the output once it is chosen", async (t) => {
    const page = await open(
      t,
      "#/matmul?a=0.3,-1.2,0.7%0A2,0.1,-0.4&b=0.5,-1%0A0.25,0.8%0A-0.6,0.1",
    );
    await enter(page, {
      got: String(await saved(page, "Save as CSV"))
        .trim()
        .replace("\n", ","),
    });
    const matches = page.getByRole("list", { name: "Rules that match" }).getByRole("button");
    await matches.first().waitFor();
    for (const name of await matches.allTextContents()) {
      await matches.getByText(name, { exact: true }).click();
      await expectText(page.locator(".finding-summary"), /^Reproduced by/);
    }
  });

  test("with batches, the comparison's one scale has the error that the codes have", async (t) => {
    const page = await open(
      t,
      "#/tensor?data=[[0,1],[0,100]]&dtype=uint8&method=moving-average&batches=1",
    );
    const caption = await page.getByText(/^max /).first().textContent();
    await page.getByRole("heading", { name: "Per tensor", exact: true }).waitFor();
    await expectText(page.locator(".side").first(), new RegExp(`More error.*${caption}`, "s"));
  });

  test("a pasted printout fills the scale and the zero point, unless it may be two scales", async (t) => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await open(t, "#/formula&theme=dark", { permissions });
    async function expectPaste(prefix, text, expected) {
      await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await field(page, `${prefix}scale`).selectText();
      await page.keyboard.press("ControlOrMeta+V");
      const parts = ["scale", "zero_point"].map((part) => field(page, prefix + part));
      await eventually(() => Promise.all(parts.map((part) => part.inputValue())), expected);
    }
    await expectPaste("", "-1 ≤ 0.0078125 * (q - 128) ≤ 0.99", ["0.0078125", "128"]);

    await follow(page, "#/matmul?a=2&b=3,3&a_scale=1&b_scale=1");
    await expectPaste("a_", "(0.5, 1)", ["0.5", "1"]);
    await expectPaste("b_", "(0.5, 1)", ["(0.5, 1)", ""]);
    await expectCells(page, "B codes", [6, 3]);
    await page.getByText("Read as two scales").waitFor();
    await expectPaste("b_", "(0.25, 0)", ["0.25", "0"]);

    await follow(page, "#/tensor?data=3,3,3,3&block_size=2");
    await expectPaste("", "(0.5, 1)", ["(0.5, 1)", ""]);
    await expectCells(page, "Codes", [6, 6, 3, 3]);
  });
});
