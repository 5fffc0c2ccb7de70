// What the tables of fields give the page, so that it need not work it out itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "zeropoint";
import { openModel } from "zeropoint/models";
import { externalData, fixtureNames, readFixture, runOptions, truthOf } from "./modelFixtures.js";

const zp = await load();

test("a rule says how it computes", () => {
  const rule = (name) => zp.rules.find((each) => each.name === name);
  assert.deepEqual(rule("tflite").quantize, {
    scaling: "divide",
    ties: "away_from_zero",
    order: "after_rounding",
  });
  assert.equal(rule("pytorch").quantize.scaling, "reciprocal");
  assert.equal(rule("qnnpack").layer.pairing, "none");
  assert.equal(rule("fbgemm").symmetricConvolution, null);
  assert.equal(rule("x86-vnni").symmetricConvolution.rescaling, "through_real");
});

test("a term's input position finds its code, in the framework's order of axes", async () => {
  const seen = { channelsLast: 0, padding: 0 };
  for (const name of fixtureNames) {
    const model = await openModel(readFixture(name), { externalData: externalData() });
    for (const { layer, input, options } of truthOf(name).runs) {
      const run = model.run(layer, input, runOptions(options));
      for (const flat of run.input ? [0, run.accumulators.values.length - 1] : []) {
        const { terms, inputPositions } = run.explain(flat);
        assert.deepEqual(
          inputPositions.map((at) => (at === null ? run.input.zeroPoint : run.input.codes[at])),
          terms.map((term) => term.input),
          `${layer} of ${name}`,
        );
        seen.channelsLast += model.layer(layer).window.channelsLast;
        seen.padding += inputPositions.includes(null);
      }
    }
    model.dispose();
  }
  assert.ok(seen.channelsLast > 0 && seen.padding > 0);
});
