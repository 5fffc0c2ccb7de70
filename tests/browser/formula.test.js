import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  copiedBy,
  enter,
  eventually,
  expectSteps,
  field,
  matchingRules,
  problemBeside,
  textOf,
  textsOf,
  usePlayground,
} from "./playground.js";

describe("the Formula view", () => {
  const open = usePlayground();
  const expectCode = (page, code) =>
    eventually(() => page.getByLabel("quantized value").textContent(), code);
  const step = (page, id) => page.locator(`ol[aria-label="Step by step"] [data-step="${id}"]`);

  test("holds a link's code at once, in an output element", async (t) => {
    const page = await open(t, "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8");
    assert.equal(await page.locator("output[aria-label='quantized value']").textContent(), "9");
    await enter(page, { x: "-4" });
    await expectCode(page, "-7");
  });

  test("stores 4, 6 and 8 as 9, 13 and 17, step by step", async (t) => {
    const page = await open(t, "");
    await enter(page, { dtype: "int8", scale: "0.5", zero_point: "1" });
    for (const [x, scaled, code, bits] of [
      ["4", "8", "9", /0000 ?1001/],
      ["6", "12", "13", /0000 ?1101/],
      ["8", "16", "17", /0001 ?0001/],
    ]) {
      await enter(page, { x });
      await expectCode(page, code);
      await expectSteps(page, "Step by step", {
        scale: scaled,
        round: scaled,
        shift: code,
        clamp: code,
        dequantize: x,
        error: "0",
      });
      assert.match(await textOf(step(page, "bits").locator(".step-result")), bits);
      assert.ok(
        (await textOf(step(page, "shift").locator(".step-working"))).endsWith(`${scaled}+1`),
      );
    }
  });

  test("stores -1, 0, 1 and 2 as unsigned 0, 10, 20 and 30, which read back as they were", async (t) => {
    const page = await open(t, "");
    await enter(page, { dtype: "uint8", scale: "0.1", zero_point: "10" });
    for (const [x, round, code] of [
      ["-1", "-10", "0"],
      ["0", "0", "10"],
      ["1", "10", "20"],
      ["2", "20", "30"],
    ]) {
      await enter(page, { x });
      await expectCode(page, code);
      await expectSteps(page, "Step by step", { round, shift: code, dequantize: x });
    }
  });

  test("calls out a tie and a clamp", async (t) => {
    const page = await open(t, "#/formula?x=2.5&scale=1");
    await expectCode(page, "2");
    assert.match(await textOf(step(page, "round")), /A tie/);
    await enter(page, { x: "4294967296", scale: "0.5", zero_point: "1" });
    await expectCode(page, "255");
    assert.match(await textOf(step(page, "clamp")), /Clamped/);
  });

  test("shows a float's exact value on demand", async (t) => {
    const page = await open(t, "#/formula?x=0.1&scale=0.1");
    await step(page, "dequantize").locator(".step-result button").click();
    await expectSteps(page, "Step by step", { dequantize: "0.100000001490116119384765625" });
  });

  test("runs the wrong formulas", async (t) => {
    const page = await open(t, "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8");
    const slip = (id) => textOf(page.locator(`[data-slip="${id}"] .value`));
    assert.equal(await slip("multiply-by-scale"), "3");
    assert.equal(await slip("subtract-zero-point"), "7");
  });

  test("compares frameworks, and computes like the chosen one", async (t) => {
    const page = await open(t, "#/formula?x=2.25&scale=0.3");
    assert.equal(await textOf(page.locator("li:has([data-rule=pytorch]) .value")), "8");
    assert.equal(await textOf(page.locator("li:has([data-rule=onnxruntime]) .value")), "7");
    await page.locator("[data-rule=onnxruntime] input").check();
    await expectCode(page, "7");
    assert.match(page.url(), /like=onnxruntime/);
  });

  test("names the rule or the slip behind a number", async (t) => {
    const page = await open(t, "#/formula?x=2.25&scale=0.3");
    await enter(page, { got: "7" });
    await eventually(() => matchingRules(page), /ONNX Runtime/);
    await page.getByLabel("Rules that match").getByText("ONNX Runtime", { exact: true }).click();
    await expectCode(page, "7");
    await enter(page, { x: "4", scale: "0.5", zero_point: "1", got: "3" });
    await page.locator(".finding [data-slip=multiply-by-scale]").waitFor();
    await enter(page, { got: "100" });
    await page.locator(".finding [aria-current=step]").waitFor();
  });

  test("takes a custom range and a float zero point", async (t) => {
    const page = await open(t, "#/formula?x=200&quant_max=127");
    await expectCode(page, "127");
    await enter(page, { x: "0.5", zero_point: "1" });
    await expectCode(page, "1");
    await enter(page, { float_zero_point: true });
    await expectCode(page, "2");
    await enter(page, { zero_point: "3.25" });
    await expectCode(page, "4");
    await enter(page, { float_zero_point: false });
    await expectCode(page, "3");
    assert.equal(await field(page, "zero_point").inputValue(), "3");
  });

  test("keeps only a float under fake quantization", async (t) => {
    const page = await open(t, "#/formula?x=1.3&scale=0.5&zero_point=3&dtype=uint4");
    const route = (label) => textsOf(page.getByLabel(label).locator(".value"));
    assert.deepEqual(await route("Real and fake"), ["1.3", "6", "1.3", "6", "1.5"]);
    // With z = 3.25, zero becomes round(3.25) = 3, and (3 - 3.25) × 0.5 is what comes back.
    assert.deepEqual(await route("Whole and float"), ["0", "3", "0", "0", "3", "-0.125"]);
    await enter(page, { fake: true });
    await step(page, "bits").waitFor({ state: "detached" });
    assert.match(await textOf(page.locator(".equation")), /Only the float is kept: 1\.5,/);
    await expectCode(page, "6");
  });

  test("copies the steps as text and as LaTeX", async (t) => {
    const page = await open(t, "#/formula?x=-4&scale=0.5&zero_point=1&dtype=int8", {
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const text = await copiedBy(page, "Copy the steps as text");
    assert.match(text, /^3\. Add the zero point: n = r \+ z = -8 \+ 1 = -7\n {3}Real zero is/m);
    assert.match(text, /^5\. Store the bits: .* = 11111001$/m);

    await enter(page, { x: "1e-30", scale: "0.3" });
    await expectCode(page, "1");
    const latex = await copiedBy(page, "Copy the steps as LaTeX");
    assert.match(latex, /^\\begin\{enumerate\}\n[ -~\n]*\\end\{enumerate\}\n$/);
    assert.equal(latex.match(/\\item/g).length, 7);
    for (const line of [
      String.raw`\[ y = ( q - z ) \times s = ( 1 - 1 ) \times 0.3 = 0 \]`,
      String.raw`= 1\mathrm{e}{-30} \times ( 1 / 0.3 )`,
      String.raw`q = \mathrm{clamp} ( n , \mathrm{lo} , \mathrm{hi} )`,
    ]) {
      assert.ok(latex.includes(line), `${line} is not in\n${latex}`);
    }
  });

  test("draws values and scales at the extremes", async (t) => {
    const page = await open(t, "#/formula?x=nan&scale=1&zero_point=10");
    await expectCode(page, "10");
    for (const [fields, code] of [
      [{ x: "inf" }, "255"],
      [{ x: "-inf" }, "0"],
      [{ x: "1", scale: "1e-30" }, "255"],
      [{ scale: "3e38" }, "10"],
      [{ dtype: "int32", x: "1e12", scale: "1" }, "2147483647"],
    ]) {
      await enter(page, fields);
      await expectCode(page, code);
    }
  });

  test("explains bad input beside its field and keeps it", async (t) => {
    const page = await open(t, "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8");
    for (const [name, bad, message, good] of [
      ["scale", "0", /scale/i, "0.5"],
      ["scale", "-2", /-2/, "0.5"],
      ["scale", "inf", /inf/, "0.5"],
      ["zero_point", "300", /300/, "1"],
      ["x", "four", /four/, "4"],
      ["x", "1 2", /one number/, "4"],
    ]) {
      await enter(page, { [name]: bad });
      await eventually(() => problemBeside(page, name), message);
      assert.equal(await field(page, name).inputValue(), bad);
      await expectCode(page, "");
      await enter(page, { [name]: good });
      await expectCode(page, "9");
    }
  });

  test("explains several bad fields at once, and blames no good one", async (t) => {
    const page = await open(t, "#/formula?x=four&scale=0&zero_point=300&like=caffe");
    const blamed = () =>
      page.locator("[aria-invalid=true]").evaluateAll((all) => all.map(({ name }) => name));
    await eventually(blamed, ["x", "scale", "zero_point", "like"]);
    assert.match(await problemBeside(page, "zero_point"), /300/);
    await enter(page, { zero_point: "3", like: "pytorch" });
    await eventually(blamed, ["x", "scale"]);
    await enter(page, { scale: "2", x: "4" });
    await expectCode(page, "5");
    await enter(page, { x: "-" });
    await eventually(blamed, ["x"]);
    await enter(page, { zero_point: "-1" });
    await eventually(blamed, ["x", "zero_point"]);
  });
});
