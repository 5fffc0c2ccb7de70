import assert from "node:assert/strict";
import { test } from "node:test";
import { digestOf, readSnapshots, resultsOf, snapshotOf, textOf } from "./snapshots.js";

for (const name of readSnapshots().fixtures) {
  test(`${name} gives the released results`, async () => {
    const results = await resultsOf(name);
    const released = snapshotOf(name);
    assert.ok(released.length > 0);
    for (const [call, path, digest] of released) {
      const values = results.get(call).get(path);
      assert.equal(digestOf(values), digest, `${path} of ${call} is now ${textOf(values)}`);
    }
  });
}
