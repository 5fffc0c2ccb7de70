import assert from "node:assert/strict";
import { describe, test } from "node:test";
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

const QUICK = "#/speed?size=small&rounds=1";
// 128 × 128 codes and as many floats, then the int32 sums of 1 row and of 64.
const EQUAL = `✓ The results are equal. Every kernel gave the same ${(
  128 * 128 * 5 +
  65 * 128 * 4
).toLocaleString("en")} bytes.`;

const verdict = (page) => textOf(page.locator(".race-verdict"));

describe("the Speed view", () => {
  const open = usePlayground();

  test("times each workload on each kernel, and finds the results equal", async (t) => {
    const page = await open(t, QUICK);
    await eventually(() => verdict(page), EQUAL);
    const table = page.getByLabel("The time of one call");
    const [, ...kernels] = await textsOf(table.locator("thead th"));
    assert.deepEqual(kernels.slice(0, 2), ["Scalar", "SIMD128"]);
    const times = await textsOf(table.locator("td"));
    assert.equal(times.length, 4 * kernels.length);
    for (const time of times) assert.match(time, /^[\d.]+\s[µm]s$/);
    assert.deepEqual(
      await textsOf(page.locator('[data-kernel="scalar"] .race-speed')),
      Array(4).fill("1.0×"),
    );
    await expectAccessible(page);
  });

  test("says so when a kernel's result differs", async (t) => {
    const page = await open(t, "#/speed?rounds=0");
    // In the worker, the second kernel's codes get one wrong byte as they leave wasm.
    await page.route(/raceWorker/, async (route) => {
      const response = await route.fetch();
      const sabotage = `{
        const { set } = Object.getPrototypeOf(Uint8Array.prototype);
        const { fill } = Uint8Array.prototype;
        let victim;
        Uint8Array.prototype.fill = function (value, ...rest) {
          if (value === 1 && this.length === 128 * 128) victim ??= this.buffer;
          return fill.call(this, value, ...rest);
        };
        Uint8Array.prototype.set = function (...given) {
          set.apply(this, given);
          if (this.buffer === victim) this[5] ^= 1;
        };
      }`;
      await route.fulfill({ response, body: `${await response.text()}\n;${sabotage}` });
    });
    await enter(page, { size: "small", rounds: "1" });
    await eventually(() => verdict(page), /not equal.* Quantize on SIMD128 differs .* 1 byte\.$/);
  });

  test("explains bad input, cancels, and runs again", async (t) => {
    const options = { viewport: { width: 360, height: 800 }, colorScheme: "dark" };
    const page = await open(t, "#/speed?size=huge&rounds=0", options);
    await eventually(() => problemBeside(page, "size"), /small or medium or large/);
    await enter(page, { size: "small" });
    await eventually(() => problemBeside(page, "rounds"), /from 1 to 99/);
    await enter(page, { rounds: "99" });
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.getByText("The race was cancelled.").waitFor();
    await enter(page, { rounds: "1" });
    await eventually(() => verdict(page), EQUAL);
    await expectAccessible(page);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
  });

  test("shows four lanes finishing four values in each step", async (t) => {
    const page = await open(t, QUICK);
    await field(page, "steps").fill("1");
    const done = (label) => numbersOf(page.getByLabel(label).locator(".integer"));
    await eventually(() => done("Scalar values"), [3]);
    await eventually(() => done("SIMD128 values"), [3, -12, 25, 8]);
  });
});
