import assert from "node:assert/strict";
import { describe, test } from "node:test";
import axe from "axe-core";
import { eventually, usePlayground } from "./playground.js";

/** Each link, with what is there once its work is done. */
const PAGES = {
  "#/formula": '[data-part="frameworks"] li',
  "#/tensor": '[data-part="granularity"] td',
  "#/matmul": '[data-part="lanes"] li',
  "#/model?sample=convnet": '[data-part="products"] tbody td',
  "#/model?sample=convnet&panel=audit": '[data-part="overflow"]',
  "#/faults?flips=3[1,6]:7&trials=8": '[data-part="campaign"] details',
  "#/formats?format=q4_k": '[aria-label="Formats by error"]',
  "#/model?sample=gguf": ".model-editor .steps",
  "#/speed?size=small&rounds=1": ".race-verdict",
  "#/lessons": "[data-lesson]",
  "#/lessons?lesson=zero-point&step=3": "[data-spotlit]",
  "#/lessons?lesson=rescale&step=6": ".question",
  "#/lessons?lesson=reduce-range&step=5&answer=42000&embed=1": "[data-spotlit]",
};

/** A fold may draw further folds when it opens. */
function openFolds(page) {
  const openClosed = (folds) => folds.map((fold) => (fold.open = true)).length;
  return eventually(() => page.locator("main details:not([open])").evaluateAll(openClosed), 0);
}

/** Every rule, or only those named. */
function graveFindings(page, runOnly) {
  return page.evaluate(async (options) => {
    const { violations } = await globalThis.axe.run({ resultTypes: ["violations"], ...options });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
  }, runOnly && { runOnly });
}

function overflow() {
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth - clientWidth;
}

describe("accessibility", () => {
  const open = usePlayground();

  for (const [link, finished] of Object.entries(PAGES)) {
    for (const width of [360, 1280]) {
      test(`${link} fits ${width} pixels, and axe finds nothing serious in either theme`, async (t) => {
        const viewport = { width, height: 800 };
        const page = await open(t, link, {
          viewport,
          colorScheme: "light",
          reducedMotion: "reduce",
        });
        await page.locator(finished).first().waitFor();
        await openFolds(page);
        await page.evaluate(axe.source);
        assert.deepEqual(await graveFindings(page), []);
        assert.equal(await page.evaluate(overflow), 0);

        // A theme changes colours alone, so the rules on colour are enough for the second.
        await page.emulateMedia({ colorScheme: "dark" });
        await page.locator('html[data-theme="dark"]').waitFor();
        assert.deepEqual(await graveFindings(page, ["color-contrast", "link-in-text-block"]), []);
      });
    }
  }
});
