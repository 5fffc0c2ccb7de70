import assert from "node:assert/strict";
import { test } from "node:test";
import { json, root } from "../cli/cli.js";
import { presentNames, releasedNames } from "./names.js";

test("every released name is still there", async () => {
  const present = await presentNames();
  const released = releasedNames();
  assert.ok(released.size > 0);
  for (const [group, names] of released) {
    const missing = names.filter((name) => !present.get(group)?.includes(name));
    assert.deepEqual(missing, [], group);
  }
});

// These were written by version 0.1.0, and are never written again.
for (const file of ["fc.npz", "fc.safetensors"]) {
  test(`the export ${file} still opens, with the numbers of its model`, () => {
    const layerOf = (path) => json(`inspect ${path} --layer fc`, { cwd: root }).layers[0];
    const stored = layerOf(`tests/fixtures/released/${file}`);
    const source = layerOf("web/public/samples/convnet.pt");
    for (const field of ["codes", "scale", "zero_point", "axis"]) {
      assert.deepEqual(stored.weight[field], source.weight[field], field);
    }
    assert.ok(source.weight.codes.length > 0);
    assert.deepEqual(stored.bias.values, source.bias.values);
    assert.equal(stored.output.scale, source.output.scale);
  });
}
