// Every model fixture against what its own framework read from it and computed with it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, json, text } from "./cli.js";
import { fixtureNames, fixtures, nested, quoted, truthOf } from "./models.js";

function assertHas(actual, expected, path) {
  if (expected === null || typeof expected !== "object" || Array.isArray(expected)) {
    assert.deepEqual(actual, expected, path);
    return;
  }
  assert.ok(actual, `${path} is missing`);
  for (const [key, part] of Object.entries(expected))
    assertHas(actual[key], part, `${path}/${key}`);
}

function exported(context, model) {
  const file = join(folderWith(context), "arrays.json");
  text(`export ${model} -o ${quoted(file)}`);
  return JSON.parse(readFileSync(file, "utf8"));
}

/** Outputs, inputs, height and width. */
const AXIS_LETTERS = {
  outputs_first: "OIHW",
  inputs_first: "IO",
  channels_last: "OHWI",
  depthwise: "IHWO",
};

/** Each output channel's weights as int8, in the order in which fbgemm pairs them. */
function rowsOf(layer, { shape, values, dtype }) {
  const codes = values.map((code) => (dtype === "uint8" ? code - 128 : code));
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  const along = (letter) => {
    const axis = AXIS_LETTERS[layer.weight_axes].slice(0, shape.length).indexOf(letter);
    return axis < 0 ? [0] : Array.from({ length: shape[axis] }, (_, i) => i * strides[axis]);
  };
  return along("O").map((o) =>
    along("H").flatMap((h) =>
      along("W").flatMap((w) => along("I").map((i) => codes[o + h + w + i])),
    ),
  );
}

function unsafePairsIn(row) {
  const firsts = row.filter((_, i) => i % 2 === 0 && i + 1 < row.length);
  return firsts.filter((code, pair) => Math.abs(code + row[2 * pair + 1]) > 128).length;
}

for (const name of fixtureNames) {
  const model = quoted(join(fixtures, name));
  const truth = truthOf(name);

  test(`${name} is read as ${truth.made_with} reads it`, (context) => {
    const found = json(`inspect ${model}`);
    assert.equal(found.format, truth.format);
    const layers = Object.fromEntries(found.layers.map((layer) => [layer.name, layer]));
    assertHas(layers, truth.layers, "layers");
    const arrays = exported(context, model);
    for (const [key, array] of Object.entries(truth.arrays)) {
      assert.deepEqual(arrays[key], nested(array), key);
    }
  });

  if (truth.runs.length > 0) {
    test(`the layers of ${name} run as they do in ${truth.made_with}`, () => {
      for (const run of truth.runs) {
        const words = [run.layer, "-", ...run.options].map(quoted).join(" ");
        const found = json(`layer ${model} ${words}`, { input: JSON.stringify(nested(run.input)) });
        assert.deepEqual(found[run.result], nested(run.output), run.layer);
      }
    });
  }

  if (truth.engine) {
    test(`the audit of ${name} fits ${truth.engine}`, () => {
      const audit = json(`audit ${model}`);
      const { layers } = json(`inspect ${model}`);
      for (const { name, unsafe_pairs } of audit.layers) {
        const layer = layers.find((each) => each.name === name);
        const counts = rowsOf(layer, truth.arrays[`${name}.weight`]).map(unsafePairsIn);
        assert.equal(
          unsafe_pairs,
          counts.reduce((a, b) => a + b),
          name,
        );
      }
      if (audit.layers.length > 0) assert.ok(audit.engines.includes(truth.engine), audit.engines);
      if (truth.reduce_range !== null) {
        const wrong = truth.reduce_range ? ["no", "unlikely"] : ["likely"];
        assert.ok(!wrong.includes(audit.reduce_range), audit.reduce_range);
      }
    });
  }
}
