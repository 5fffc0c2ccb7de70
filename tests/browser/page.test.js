import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { enter, eventually, field, problemBeside, textOf, usePlayground } from "./playground.js";

describe("the page", () => {
  const open = usePlayground();
  const hashOf = (page) => page.evaluate(() => location.hash);

  test("writes a readable link, and goes back and forward", async (t) => {
    const page = await open(t, "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8");
    const code = () => page.getByLabel("quantized value").textContent();
    await field(page, "x").selectText();
    await field(page, "x").pressSequentially("-12.5");
    await enter(page, { zero_point: "5" });
    await eventually(() => hashOf(page), "#/formula?x=-12.5&scale=0.5&zero_point=5&dtype=int8");

    await page.goBack();
    await eventually(code, "-24");
    await page.goBack();
    await eventually(code, "9");
    await page.goForward();
    await eventually(code, "-24");
  });

  test("finds a view as it was left", async (t) => {
    const page = await open(t, "#/formula?x=1e+2");
    await page.getByRole("link", { name: "Matmul" }).click();
    await page.getByRole("link", { name: "Formula" }).click();
    await eventually(() => page.getByLabel("quantized value").textContent(), "100");
  });

  test("says what is wrong with a link", async (t) => {
    const page = await open(t, "#/nowhere");
    const alerts = () => textOf(page.getByRole("alert"));
    const follow = (link) => page.evaluate((hash) => (location.hash = hash), link);
    await eventually(alerts, /no view called “nowhere”/);
    await follow("#/tensor?data=%5B1%2");
    await eventually(alerts, /link is broken/);
    await follow("#/formula?x=1&sclae=2");
    await eventually(alerts, /no parameter called “sclae”/);
    await follow("#/formula?x=1&like=caffe");
    await eventually(() => problemBeside(page, "like"), /caffe.*onnxruntime/s);
    await follow("#/matmul?a=1&b=1&op=divide");
    await eventually(() => problemBeside(page, "op"), /divide/);
  });

  test("shows typed markup as text", async (t) => {
    const page = await open(t, "#/tensor?data=[1,<i>2</i>]");
    await eventually(() => problemBeside(page, "data"), /<i>/);
    assert.equal(await page.locator("main i").count(), 0);
  });

  test("tells a browser without SIMD why it cannot run", async (t) => {
    const page = await open(t, "", { beforeLoad: () => (WebAssembly.validate = () => false) });
    assert.match(await textOf(page.getByRole("alert")), /WebAssembly SIMD/);
  });

  test("holds still when reduced motion is asked for", async (t) => {
    const page = await open(t, "", { reducedMotion: "reduce" });
    assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
  });

  for (const view of ["formula", "tensor", "matmul"]) {
    test(`fits every ${view} example into 360 pixels, with no complaint`, async (t) => {
      const page = await open(t, `#/${view}`, { viewport: { width: 360, height: 740 } });
      for (const example of await page.getByLabel("Examples").getByRole("link").all()) {
        await example.click();
        await eventually(() => example.getAttribute("aria-current"), "true");
        assert.equal(await textOf(page.getByRole("alert")), "");
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      }
    });
  }
});
