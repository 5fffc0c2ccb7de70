// The user's work is neither lost nor altered, its errors are seen, and its results get out.
import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { expectText, showPanel } from "./modelView.js";
import {
  cells,
  copiedBy,
  enter,
  eventually,
  expectCells,
  expectInViewport,
  field,
  npyFile,
  problemBeside,
  type,
  usePlayground,
} from "./playground.js";
import { follow } from "./snippets.js";

const SAMPLE = fileURLToPath(new URL("../../web/public/samples/mlp.pt", import.meta.url));
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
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
  await type(page, "code", text);
  await page.keyboard.press("Enter");
}

async function saved(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return readFileSync(await download.path());
}

/** Each overview fills its frame, no cell shows in part, and the page does not scroll sideways. */
function expectPicturesInFrames(page) {
  const findFaults = () => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    /** The share of an element's width that lies within its frame. */
    function shareIn(frame, element) {
      const [outer, inner] = [element.closest(frame), element].map((one) =>
        one.getBoundingClientRect(),
      );
      return (Math.min(outer.right, inner.right) - Math.max(outer.left, inner.left)) / inner.width;
    }
    const isCut = (share) => share > 0.05 && share < 0.95;
    return [
      ...all(".overview canvas").filter((canvas) => shareIn(".overview", canvas) < 0.99),
      ...all(".cells td").filter(
        (cell) => isCut(shareIn(".cells", cell)) || cell.scrollWidth > cell.clientWidth,
      ),
      ...all("html").filter((html) => html.scrollWidth > innerWidth),
    ].map((element) => element.outerHTML.slice(0, 100));
  };
  return eventually(() => page.evaluate(findFaults), []);
}

describe("the user's work", () => {
  const open = usePlayground();

  for (const side of [3, 13, 100, 1024]) {
    test(`a code is stored whole or not at all, and comes out, in a tensor of side ${side}`, async (t) => {
      const page = await open(t, "#/tensor?data=5&dtype=int8&scale=1", CLIPBOARD);
      await drop(page, "data", square(side));
      await page.getByText(`${side} × ${side}`).first().waitFor();
      await typeCode(page, "200");
      await eventually(() => problemBeside(page, "code"), /200/);
      assert.equal(linked(page, "edits"), null);
      await typeCode(page, "-57");
      // −57 is 11000111. Two quick flips make it 11000100.
      for (const bit of [0, 1]) await page.getByTitle(`Bit ${bit}`).click();
      await expectText(page.locator(".cell-sentence"), /edited to -60/);
      if (side === 3) assert.match(await copiedBy(page, "Copy the codes"), /^\W*-60\W+1\W+2\W/);
      await expectPicturesInFrames(page);
      assert.equal(
        String(await saved(page, "Save as CSV")),
        `${square(side, (flat) => (flat ? flat % 97 : -60))}\n`,
      );
    });
  }

  for (const side of [3, 13, 100, 1024]) {
    test(`each picture of a product of side ${side} lies in its frame`, async (t) => {
      const page = await open(t, "#/matmul?inputs=codes&a=1&b=1");
      // A has three rows where it is widest, which keeps the product quick.
      const rows = side > 100 ? 3 : side;
      for (const [name, height] of [
        ["a_file", rows],
        ["b_file", side],
      ]) {
        const buffer = npyFile([height, side], Array(height * side).fill(100));
        await field(page, name).setInputFiles({ name: "codes.npy", mimeType: "", buffer });
      }
      await expectText(cells(page, "Accumulators").first(), String(side * 100 * 100));
      assert.equal((await page.locator(".overview").count()) >= 3, side > 12);
      await expectPicturesInFrames(page);
      assert.match(String(await saved(page, "Save as .npy")), new RegExp(`\\(${rows}, ${side}\\)`));
      if (side !== 13) return;
      const picture = page
        .locator(".heat-map", { has: cells(page, "Accumulators") })
        .locator("canvas");
      const { width, height } = await picture.boundingBox();
      await picture.click({ position: { x: width - 2, y: height - 2 } });
      await eventually(() => field(page, "cell").inputValue(), "12, 12");
    });
  }

  test("linked maps show whole columns, and follow the selection to the last", async (t) => {
    const data = Array.from({ length: 6 }, () => Array(8).fill(-1.2345));
    const page = await open(t, `#/tensor?data=${JSON.stringify(data)}&scale=0.1&dtype=int8`);
    await expectPicturesInFrames(page);
    await cells(page, "Codes").last().click();
    await expectText(page.locator(".trio .real .note"), /^Columns [1-9]–7 of 8$/);
    await expectPicturesInFrames(page);
  });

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
    const page = await open(t, "#/model");
    const layer = (name) => page.getByRole("button", { name: new RegExp(`^${name}`) }).first();
    await field(page, "model_file").setInputFiles(SAMPLE);
    await layer("linear2").click();
    await enter(page, { input_scale: "0.25", input_zero_point: "3", weight: "1, 2" });
    await page.getByText("Weight [1, 2] is").waitFor();
    await typeCode(page, "200");
    await eventually(() => problemBeside(page, "code"), /200/);
    assert.equal(linked(page, "edits"), null);
    await typeCode(page, "9");
    await enter(page, { weight: "1, 999" });
    await page.getByTitle("Bit 0").waitFor({ state: "detached" });
    await enter(page, { weight: "1, 2" });
    await layer("linear3").click();
    await page.getByRole("heading", { name: "linear3" }).waitFor();
    await layer("linear2").click();
    await eventually(() => linked(page, "input_scale"), "0.25");
    await showPanel(page, "Run");
    await page.getByText("do not reach this run: input scale, input zero point").waitFor();
    await page.getByText("on an example of stripes").waitFor();
    for (const name of ["linear3", "linear2"]) await page.getByTitle(name, { exact: true }).click();
    await showPanel(page, "Layer");
    await eventually(() => linked(page, "input_scale"), "0.25");
    await page.reload();
    await field(page, "model_file").setInputFiles(SAMPLE);
    await eventually(() => field(page, "code").inputValue(), "9");
    assert.equal(await field(page, "input_scale").inputValue(), "0.25");
  });

  test("the edits to a file that changes on disk are listed, and offered back", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "zeropoint-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "mine.pt");
    copyFileSync(SAMPLE, file);
    const page = await open(t, "#/model");
    await field(page, "model_file").setInputFiles(file);
    await page.getByRole("heading", { name: "linear1" }).waitFor();
    await enter(page, { weight: "1, 2" });
    await page.getByText("Weight [1, 2] is").waitFor();
    await enter(page, { code: "9" });

    utimesSync(file, 1, 1);
    await page.getByRole("link", { name: "Speed", exact: true }).click();
    await page.getByRole("link", { name: "Model", exact: true }).click();
    await expectText(page.getByRole("alert"), /^mine\.pt did not open: it has changed/);
    await expectInViewport(page.getByText(/still holds your 1 edit: .*\[1,2\]=9/));
    await field(page, "model_file").setInputFiles(file);
    await page.getByRole("button", { name: "Apply the edits again" }).click();
    await showPanel(page, "Changes");
    await expectText(page.getByRole("list", { name: "Changes" }), /\[1, 2\]Code -?\d+ to 9,/);
  });

  test("a model that is dropped on Tensor is sent to Model", async (t) => {
    const page = await open(t, "#/tensor");
    await field(page, "data_file").setInputFiles(SAMPLE);
    await eventually(() => problemBeside(page, "data"), /Model view/);
    assert.match(await field(page, "data").getAttribute("placeholder"), /mlp\.pt was refused/);
    await expectInViewport(page.locator(".unseen-problem").or(page.getByRole("alert")).last());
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
    await type(page, "input", "1,2");
    const notice = page.getByRole("button", { name: "Go to the problem" });
    await eventually(() => notice.getAttribute("data-message"), /shape/);
    await expectInViewport(notice);
    await notice.click();
    await notice.waitFor({ state: "detached" });
    await expectInViewport(page.getByRole("alert"));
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
    const page = await open(t, "#/formula&theme=dark", CLIPBOARD);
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
