import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { enter, eventually, expectSteps, field, textOf, usePlayground } from "./playground.js";

const STEPS = ["scale", "round", "shift", "clamp", "bits", "dequantize", "error"];

describe("the first screen", () => {
  const open = usePlayground();
  const expectCode = (page, code) =>
    eventually(() => page.getByLabel("quantized value").textContent(), code);
  const expectField = (page, name, text) => eventually(() => field(page, name).inputValue(), text);
  const tile = (page, code) => page.locator(".tile-label", { hasText: new RegExp(`^${code}$`) });

  async function centreOf(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  async function drag(page, handle, pixels) {
    const { x, y } = await centreOf(page.locator(handle));
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + pixels, y, { steps: 4 });
    await page.mouse.up();
  }

  /** Checks that one step is lit in the formula, the picture and the list, and no other is. */
  function expectLit(page, id, row = "[aria-current=step]") {
    const idsOf = (selector) =>
      page
        .locator(selector)
        .evaluateAll((elements) => [
          ...new Set(elements.map(({ dataset }) => dataset.term ?? dataset.mark ?? dataset.step)),
        ]);
    const lit = () => Promise.all([".term.lit", ".mark.lit", row].map(idsOf));
    return eventually(lit, Array(3).fill(id ? [id] : []));
  }

  test("drops x onto its code with no click, beside the filled-in formula", async (t) => {
    // Holding the fall at its start lets the test set the time.
    const beforeLoad = () =>
      addEventListener("animationstart", ({ target }) => target.getAnimations()[0]?.pause());
    const page = await open(t, "", { viewport: { width: 1280, height: 720 }, beforeLoad });
    const ball = page.locator(".ball");
    await expectCode(page, "7");
    await ball.evaluate((element) => {
      const [fall] = element.getAnimations();
      fall.pause();
      fall.currentTime = 0;
    });
    const [start, knob] = [await centreOf(ball), await centreOf(page.locator(".knob"))];
    assert.ok(Math.hypot(start.x - knob.x, start.y - knob.y) < 1);

    await ball.evaluate((element) => element.getAnimations()[0].finish());
    const [end, code] = [await centreOf(ball), await centreOf(tile(page, 7))];
    assert.ok(Math.abs(end.x - code.x) < 1 && code.y - end.y < 25);

    assert.match(await textOf(page.locator(".equation")), /clamp\(round\(1\.80\.5\)\+3\)/);
    assert.ok((await centreOf(page.getByRole("button", { name: "Play" }))).y < 720);
  });

  for (const width of [360, 1920]) {
    test(`drags x, s and z in the picture, ${width} pixels wide`, async (t) => {
      const link = "#/formula?x=1&scale=0.5&zero_point=3&dtype=uint4";
      const page = await open(t, link, { viewport: { width, height: 1080 } });
      const pitch = (await centreOf(tile(page, 4))).x - (await centreOf(tile(page, 3))).x;
      await drag(page, ".knob", pitch);
      await expectField(page, "x", "1.5");
      await expectCode(page, "6");
      await drag(page, ".tag", -pitch);
      await expectField(page, "zero_point", "2");
      await expectCode(page, "5");
      await drag(page, ".grip", pitch / 2);
      await expectField(page, "scale", "0.75");
      await expectSteps(page, "Step by step", { round: "2", shift: "4", dequantize: "1.5" });
      await eventually(() => textOf(page.locator("li:has([data-rule=pytorch]) .value")), "4");

      // Each drag is one entry in the history.
      await eventually(async () => page.url(), /scale=0\.75/);
      await page.goBack();
      await expectCode(page, "5");
      await page.goBack();
      await expectCode(page, "6");
    });
  }

  test("drags by touch too", async (t) => {
    const link = "#/formula?x=1&scale=0.5&zero_point=3&dtype=uint4";
    const page = await open(t, link, { viewport: { width: 360, height: 740 }, hasTouch: true });
    const [from, to] = [await centreOf(page.locator(".knob")), await centreOf(tile(page, 2))];
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", from);
    await touch("touchMove", { x: (from.x + to.x) / 2, y: from.y });
    await touch("touchMove", { x: to.x, y: from.y });
    await touch("touchEnd");
    await expectCode(page, "2");
  });

  test("moves x, s and z by keyboard, in the picture and on the sliders", async (t) => {
    const page = await open(t, "#/formula?x=1&scale=0.5&zero_point=14&dtype=uint4");
    for (const [label, key, name, text] of [
      ["Position on the real line", "PageUp", "x", "1.5"],
      ["Width of one step", "ArrowRight", "scale", "0.55"],
      ["Code under real zero", "PageUp", "zero_point", "15"],
      ["Drag the offset", "ArrowLeft", "zero_point", "14"],
      ["Drag the step size", "ArrowLeft", "scale", "0.5"],
      ["Drag the number", "ArrowRight", "x", "1.51"],
    ]) {
      await page.getByLabel(label).press(key);
      await expectField(page, name, text);
    }
  });

  test("lights the term, the mark and the step together, forward, back and playing", async (t) => {
    const page = await open(t, "#/formula");
    for (const id of STEPS) {
      await page.getByLabel("Next step").click();
      await expectLit(page, id);
      const sentence = await textOf(page.locator(`[data-step=${id}] .step-sentence`));
      assert.ok(sentence && (await textOf(page.locator(".narration"))).endsWith(sentence));
    }
    await page.keyboard.press("ArrowRight");
    await expectLit(page, undefined);
    await page.getByLabel("Previous step").click();
    await expectLit(page, "error");

    const entries = () => page.evaluate(() => history.length);
    const before = await entries();
    await page.getByRole("button", { name: "Play" }).click();
    await expectLit(page, "scale");
    await expectLit(page, "round");
    assert.equal(await entries(), before);
  });

  test("lights them when any of the three is pointed at or focused", async (t) => {
    const page = await open(t, "#/formula", { reducedMotion: "reduce" });
    await page.locator("[data-step=clamp]").hover();
    await expectLit(page, "clamp", ".pointed");
    await page.locator("[data-term=shift]").first().hover();
    await expectLit(page, "shift", ".pointed");
    const { x, y } = await centreOf(page.locator("[data-mark=scale] .trail"));
    await page.mouse.move(x, y);
    await expectLit(page, "scale", ".pointed");
    await page.mouse.move(0, 0);
    await expectLit(page, undefined, ".pointed");
    await page.getByRole("button", { name: "Store the bits" }).focus();
    await expectLit(page, "bits", ".pointed");
    await page.locator("[data-term=error]").click();
    await expectLit(page, "error");
  });

  test("calls out ties, clamping and lost precision as they happen", async (t) => {
    const page = await open(t, "#/formula?x=1&scale=0.5&zero_point=3&dtype=uint4");
    for (const [fields, remark] of [
      [{}, /^Exact\. 1 lies on the grid/],
      [{ x: "1.25" }, /^A tie\. 2\.5 is exactly halfway/],
      [{ x: "9" }, /^Clamped\. 21 lies outside/],
      [{ x: "1.1" }, /^Precision lost\..* comes back as 1\.$/],
      [{ x: "0.1" }, /^Precision lost\..* vanishes into zero/],
      [{ x: "1.00000001" }, /^Precision lost\. A float32 cannot hold 1\.00000001/],
      [{ x: "0", float_zero_point: true, zero_point: "3.25" }, /^Zero is lost\..* -0\.125/],
    ]) {
      await enter(page, fields);
      await eventually(() => textOf(page.locator(".narration")), remark);
    }
  });
});
