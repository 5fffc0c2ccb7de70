// What the page says about a number is so.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { expectText } from "./modelView.js";
import {
  enter,
  eventually,
  expectCells,
  field,
  matchingRules,
  numbersOf,
  problemBeside,
  textOf,
  type,
  usePlayground,
} from "./playground.js";
import { follow } from "./snippets.js";

describe("what the page says", () => {
  const open = usePlayground();
  const beside = (page, name) => page.locator(".field", { has: field(page, name) });

  test("in Formula", async (t) => {
    const page = await open(t, "#/formula?x=0.9&scale=0.1");
    await expectText(page.locator(".narration"), /0\.9 is a whole number of steps/);

    await follow(page, "#/formula?x=1.6&scale=0.5&zero_point=3");
    await type(page, "got", "1.5");
    await expectText(beside(page, "got"), /the code 6 reads back as/);
    await enter(page, { x: "1.25", got: "6" });
    await eventually(() => matchingRules(page), /TFLite Micro/);
    assert.doesNotMatch(await textOf(page.locator(".finding")), /tflite|onnxruntime/);

    await enter(page, { x: "four" });
    await eventually(() => problemBeside(page, "x"), /^(?!line 1).*four/);
    await page.getByLabel("Drag the step size").press("Home");
    await eventually(() => field(page, "scale").inputValue(), "0.001");

    // A framework that refuses the numbers cannot be chosen, so the list stays in use.
    await follow(page, "#/formula?x=1&scale=0.5&zero_point=1.5");
    assert.ok(await page.locator("[data-rule=tflite] input").isDisabled());
  });

  test("in Formula's picture, of codes that are too large for a float32", async (t) => {
    const page = await open(t, "#/formula?x=123456.789&scale=0.001&dtype=int32&zero_point=7");
    const quotient = Math.fround(Math.fround(123456.789) * Math.fround(1 / Math.fround(0.001)));
    const code = Math.fround(quotient + 7);
    await expectText(page.getByLabel("quantized value"), String(code));
    await expectText(page.locator(".tile-label.chosen"), String(code));
    const places = await page
      .locator(".tile")
      .evaluateAll((tiles) => tiles.map((tile) => tile.getAttribute("x")));
    assert.ok(places.length > 8 && new Set(places).size === places.length);
    const ticks = (await numbersOf(page.locator(".number-lines .tick-label"))).filter(Boolean);
    assert.ok(ticks.length > 8 && new Set(ticks).size === ticks.length, String(ticks));

    await enter(page, { zero_point: "123456789" });
    await expectText(page.getByLabel("Code under real zero"), /= 123456789$/);
  });

  test("in Tensor", async (t) => {
    const page = await open(t, "#/tensor?data=0.5,-inf,1&scale=0.5");
    await expectText(page.locator(".trio .error figcaption"), /leaving out 1 that is not finite/);

    await follow(page, "#/tensor?data=123456.5,1&axis=0&symmetric=1");
    await expectCells(page, "Real values", [123457, 1]);
    await enter(page, { data: "tensor([1., 2.], dtype=torch.quint8, scale=0.1, zero_point=10)" });
    for (const name of ["axis", "symmetric"])
      await expectText(beside(page, name), /changes nothing/);
  });

  test("in Matmul", async (t) => {
    const page = await open(t, "#/matmul?inputs=codes&a=10,20&b=[[30,-3],[40,-2]]&bias=0,0");
    assert.equal(await field(page, "output_scale").getAttribute("placeholder"), "calibrated");
    await type(page, "got", "1100");
    await expectText(beside(page, "got"), /this output’s accumulator/);
    await enter(page, { bias: "nan, 0" });
    await eventually(() => problemBeside(page, "bias"), /finite/);

    // With a ReLU the output's zero point is 0, where the clamp would end anyway.
    await enter(page, { bias: "", relu: true, cell: "0, 1" });
    await expectCells(page, "Output", [255, 0]);
    await expectText(page.locator("[data-part=steps] [data-step=clamp]"), /fused ReLU makes it 0/);
    await expectText(page.locator(".route"), /ReLU 0/);

    await follow(page, "#/matmul?a=1,2&b=3,4&b_scale=0.5");
    assert.equal(await field(page, "per_column").count(), 0);
  });
});
