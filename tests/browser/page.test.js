import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FIRST_VIEW_BUDGET, totalBytes, weighFirstView } from "./firstView.js";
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

  test("follows a link that arrives while the address is being rewritten", async (t) => {
    const page = await open(t, "#/formula?x=4");
    await field(page, "x").evaluate((box) => {
      for (const text of ["5", "56"]) {
        box.value = text;
        box.dispatchEvent(new Event("input"));
      }
      location.hash = "#/formula?x=9";
      // A click writes out what was typed, here before the page has heard of the link.
      box.click();
    });
    await eventually(() => page.getByLabel("quantized value").textContent(), "9");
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

  test("tells a browser without wasm exceptions the same", async (t) => {
    function refuseCatchAll() {
      const { validate } = WebAssembly;
      WebAssembly.validate = (bytes) => !bytes.includes(0x19) && validate(bytes);
    }
    const page = await open(t, "", { beforeLoad: refuseCatchAll });
    assert.match(await textOf(page.getByRole("alert")), /WebAssembly exception handling/);
  });

  test("says that it is loading until the core arrives", async (t) => {
    const page = await open(t, "#/formula");
    let arrive;
    const arrival = new Promise((resolve) => (arrive = resolve));
    await page.route("**/*.wasm", (route) => arrival.then(() => route.continue()));
    await page.reload({ waitUntil: "domcontentloaded" });
    await page.getByText("Loading zeropoint").waitFor();
    arrive();
    await page.locator("h1").waitFor();
  });

  test("asks for JavaScript where it is off", async (t) => {
    const page = await open(t, "", { javaScriptEnabled: false });
    assert.equal(await page.locator("h1").innerText(), "zeropoint needs JavaScript");
  });

  test("asks for a server when it is opened as a file", async (t) => {
    const page = await (await open(t, "")).context().browser().newPage();
    await page.goto(new URL("../../build/site/index.html", import.meta.url).href);
    assert.match(await page.locator("body").innerText(), /Put this folder on a web server/);
    await page.close();
  });

  test("explains a bad tensor and a bad scale together", async (t) => {
    const page = await open(t, "#/tensor?data=[1,two]&scale=half");
    await eventually(() => problemBeside(page, "data"), /two/);
    await eventually(() => problemBeside(page, "scale"), /half/);
  });

  test("stays put when a file is dropped beside its field", async (t) => {
    const page = await open(t, "#/matmul");
    const defaultsRun = await page.locator("h1").evaluate((heading) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["1 2"], "weights.csv"));
      return ["dragover", "drop"].map((type) =>
        heading.dispatchEvent(
          new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }),
        ),
      );
    });
    assert.deepEqual(defaultsRun, [false, false]);
    await eventually(() => textOf(page.getByRole("alert")), /weights\.csv was not opened/);
  });

  test("loads at most 370 KB for its first view", async (t) => {
    const files = await weighFirstView(await open(t, ""));
    for (const kind of [".html", ".js", ".css", ".wasm", ".woff2"]) {
      assert.ok(
        files.some(({ name }) => name.endsWith(kind)),
        `no ${kind} file was counted`,
      );
    }
    assert.ok(totalBytes(files) <= FIRST_VIEW_BUDGET, JSON.stringify(files, null, 1));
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
