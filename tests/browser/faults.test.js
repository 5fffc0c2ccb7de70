import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { load } from "zeropoint";
import { heldOut, pytorch, quantizeClassifier } from "../js/digits.js";
import { downloadedBy } from "./modelView.js";
import {
  enter,
  eventually,
  expectAccessible,
  field,
  numbersOf,
  problemBeside,
  textOf,
  textsOf,
  usePlayground,
} from "./playground.js";
import { STROKES } from "./strokes.js";

const [sound] = pytorch.cases;
const harmed = pytorch.cases.find(({ flips }) => flips[0]?.index === 22);
const unflipped = pytorch.cases.filter(({ flips }) => flips.length === 0);
const percentOf = ({ correct }) => `${(correct / 5).toFixed(1)}%`;

const button = (page, name) => page.getByRole("button", { name, exact: true });
const expectOutput = (page, label, expected) =>
  eventually(() => textOf(page.getByLabel(label, { exact: true })), String(expected));
const expectAccuracy = (page, recorded) =>
  expectOutput(page, "held-out accuracy", percentOf(recorded));
const findings = (page) => textOf(page.locator('[data-part="campaign"] .findings'));

async function draw(page, strokes) {
  const { x, y, width } = await page.getByLabel("Drawing pad").boundingBox();
  const moveTo = ([across, down]) =>
    page.mouse.move(x + (across * width) / 100, y + (down * width) / 100);
  for (const [first, ...rest] of strokes) {
    await moveTo(first);
    await page.mouse.down();
    for (const point of rest) await moveTo(point);
    await page.mouse.up();
  }
}

describe("the Faults view", () => {
  const open = usePlayground();

  test("shows PyTorch's codes in each layer, and its accuracy at each width", async (t) => {
    const page = await open(t, "#/faults?digit=0&trials=1");
    await expectOutput(page, "float prediction", pytorch.float.predictions[0]);
    for (const recorded of unflipped) {
      await page
        .getByRole("radio", { name: `${recorded.bits} bits ${percentOf(recorded)}` })
        .check();
      await expectAccuracy(page, recorded);
      await expectOutput(page, "integer prediction", recorded.predictions[0]);
      const shown = [
        await numbersOf(page.getByLabel("Layer 1 codes").locator("li")),
        await numbersOf(page.getByLabel("Layer 2 codes").locator("li")),
        await numbersOf(page.getByLabel("Scores").locator("td.integer")),
      ];
      assert.deepEqual(
        shown,
        recorded.layers.map((layer) => layer.first_output),
      );
      assert.equal(await page.locator(".bit-buttons button").count(), recorded.bits);
    }
  });

  test("flips a bit, and undoes it by the button, the bit and the history", async (t) => {
    const page = await open(t, "#/faults");
    await expectAccuracy(page, sound);
    await button(page, "Flip a bit that hurts").click();
    await expectAccuracy(page, harmed);
    await expectOutput(page, "integer prediction", harmed.predictions[108]);
    await expectOutput(page, "float prediction", heldOut.labels[108]);
    await eventually(() => page.url(), /flips=3\[1,6\]:7/);

    await button(page, /^Bit 0 is/).click();
    await eventually(
      () => textsOf(page.getByLabel("Flipped bits").locator("li")),
      ["Bit 7 of layer 3, weight [1, 6]", "Bit 0 of layer 3, weight [1, 6]"],
    );
    await button(page, "Undo").click();
    await eventually(() => field(page, "flips").inputValue(), "3[1,6]:7");
    await button(page, /^Bit 7 is/).click();
    await expectAccuracy(page, sound);
    await page.goBack();
    await expectAccuracy(page, harmed);
  });

  test("picks a weight by pointer and keys, and takes several flips from a link", async (t) => {
    const page = await open(t, "#/faults?trials=1&flips=1[20,36]:7;2[6,8]:6;3[5,10]:7");
    await expectAccuracy(
      page,
      pytorch.cases.find(({ flips }) => flips.length === 3),
    );
    await button(page, "Layer 2").click();
    const map = page.getByLabel("The weights of layer 2");
    const { width, height } = await map.boundingBox();
    await map.click({ position: { x: width - 2, y: height - 2 } });
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("ArrowRight");
    await eventually(() => field(page, "weight").inputValue(), "2[14,31]");
    await button(page, "Undo all").click();
    await expectAccuracy(page, sound);
  });

  test("reads each digit as it is drawn, and keeps the drawing in the link", async (t) => {
    const page = await open(t, "#/faults?trials=1");
    for (const [digit, strokes] of STROKES.entries()) {
      await button(page, "Clear and draw").click();
      await draw(page, strokes);
      await expectOutput(page, "float prediction", digit);
      await expectOutput(page, "integer prediction", digit);
    }
    const inputCodes = () => numbersOf(page.getByLabel("Input codes").locator("li"));
    const drawn = await inputCodes();
    await button(page, "A handwritten 4").click();
    await expectOutput(page, "integer prediction", 4);
    await page.goBack();
    await page.reload();
    await eventually(inputCodes, drawn);

    await button(page, "Flip a bit that hurts").click();
    await eventually(() => textOf(page.getByLabel("integer prediction")), /^[0-8]$/);
    assert.deepEqual(await inputCodes(), drawn);
    await button(page, "Clear and draw").click();
    await page.getByText("The pad is empty").waitFor();
  });

  test("takes a drawing from the keyboard, and from a finger", async (t) => {
    const page = await open(t, "#/faults?trials=1", { hasTouch: true });
    const pad = page.getByLabel("Drawing pad");
    await pad.focus();
    const moves = "Right Right Right Right Down Down Left Down Down Left Down Down".split(" ");
    for (const key of ["Space", ...moves.map((move) => `Arrow${move}`)]) {
      await page.keyboard.press(key);
    }
    await expectOutput(page, "integer prediction", 7);
    await page.keyboard.press("Delete");

    const { x, y, width } = await pad.boundingBox();
    const screen = await page.context().newCDPSession(page);
    for (const [order, [across, down]] of STROKES[6][0].entries()) {
      await screen.send("Input.dispatchTouchEvent", {
        type: order === 0 ? "touchStart" : "touchMove",
        touchPoints: [{ x: x + (across * width) / 100, y: y + (down * width) / 100 }],
      });
    }
    await expectOutput(page, "integer prediction", 6);
  });

  test("runs a campaign, saves it as CSV, and tries its worst flip", async (t) => {
    const page = await open(t, "#/faults?seed=5");
    await eventually(() => findings(page), new RegExp(`^Of 3,840 flips.* to ${percentOf(harmed)}`));
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Save as CSV").click(),
    ]);
    assert.equal(download.suggestedFilename(), "faults-8-bits-seed-5.csv");
    const [header, ...rows] = (await readFile(await download.path(), "utf8")).trim().split("\n");
    assert.equal(rows.length, 3840);
    const cells = rows.find((row) => row.startsWith("8,5,3,1,6,7,")).split(",");
    const row = Object.fromEntries(header.split(",").map((name, at) => [name, Number(cells[at])]));
    assert.equal(row.correct, harmed.correct);
    assert.equal(row.baseline_accuracy, sound.correct / 500);
    assert.equal(row.new_code, row.old_code + 128);

    await button(page, "bit 7 of layer 3, weight [1, 6]").click();
    await expectAccuracy(page, harmed);
  });

  test("gives the trials of the library's runFaultCampaign, at any width", async (t) => {
    const zp = await load();
    for (const bits of [8, 5, 2]) {
      const page = await open(t, `#/faults?seed=3&trials=12&bits=${bits}`);
      await eventually(() => findings(page), /^Of \d+ flips/);
      const rows = String((await downloadedBy(page, "Save as CSV")).bytes)
        .trim()
        .split("\n");
      const network = quantizeClassifier(zp, bits);
      assert.deepEqual(
        rows.slice(1).map((row) => row.split(",").map(Number).slice(5).toSpliced(4, 3)),
        zp
          .runFaultCampaign(network, heldOut, { seed: 3, trials: 12 })
          .trials.map((it) => [it.bit, it.oldCode, it.newCode, it.accuracy.correct, it.changed]),
      );
    }
  });

  test("cancels a campaign, and runs the next", async (t) => {
    // The worker never gets its job, so there is always something to cancel.
    const beforeLoad = () => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = () => (Worker.prototype.postMessage = postMessage);
    };
    const page = await open(t, "#/faults?bits=3&trials=2", { beforeLoad });
    await button(page, "Cancel").click();
    await page.getByText("The campaign was cancelled.").waitFor();
    await button(page, "Run it again").click();
    await eventually(() => findings(page), /^Of 18 flips/);
  });

  test("explains bad input beside its field", async (t) => {
    const page = await open(t, "#/faults?bits=4&flips=3[1,6]:7&drawing=xyz&trials=1");
    await eventually(() => problemBeside(page, "flips"), /bit 7 does not exist.* 0 to 3/);
    await page.getByText("The link’s drawing is damaged").waitFor();
    await enter(page, { flips: "3[1]", weight: "2[16,0]", seed: "-1" });
    await eventually(() => problemBeside(page, "flips"), /“3\[1\]” is not a flip/);
    await eventually(() => problemBeside(page, "weight"), /its last is \[15, 31\]/);
    await eventually(() => problemBeside(page, "seed"), /from 0 to 4294967295/);
    await enter(page, { bits: "8" });
    await button(page, "A handwritten 2").click();
    await expectOutput(page, "integer prediction", 2);
    await expectAccuracy(page, sound);
  });

  for (const [width, colorScheme] of [
    [1280, "light"],
    [360, "dark"],
  ]) {
    test(`is accessible, and fits, at ${width} px in the ${colorScheme} theme`, async (t) => {
      const options = { viewport: { width, height: 800 }, colorScheme };
      const page = await open(t, "#/faults?flips=3[1,6]:7&trials=4", options);
      await eventually(() => findings(page), /^Of 96 flips/);
      await page.getByText("The same as a table").click();
      await expectAccessible(page);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
    });
  }
});
