// What inspect, audit and layer give for each model fixture, on the command line and in JavaScript.
//
// A snapshot has a line for each field, with a short digest of that field's values in each fixture.
// Fields that were added since have no line, and so are free. To record a release, or a result that
// was wrong and is now corrected:
//   node tests/compatibility/snapshots.js
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { openModel } from "zeropoint/models";
import { json } from "../cli/cli.js";
import { fixtureNames, nested, quoted, truthOf } from "../cli/models.js";
import { externalData, fixturePath, readFixture, runOptions } from "../js/modelFixtures.js";

const SNAPSHOTS = new URL("../fixtures/released/snapshots.json", import.meta.url);
/** Text for people may be reworded, and steps may be added, so only their kind is held. */
const FREE = /(^|\.)(notes|summary|reason|text|obstacle|error|steps\.steps)$|^traces\.steps$/;
const ABSENT = "-";

const isRecord = (value) => value?.constructor === Object;
const kindOf = (value) => (Array.isArray(value) ? "list" : typeof value);

/** Collects the values under each path, such as "layers.weight.scale". Lists are walked through. */
function collect(value, path, found) {
  const add = (item) => found.set(path, [...(found.get(path) ?? []), item]);
  if (FREE.test(path) && !isRecord(value)) {
    add(kindOf(value));
  } else if (isRecord(value)) {
    add("record");
    for (const [name, part] of Object.entries(value)) {
      collect(part, path ? `${path}.${name}` : name, found);
    }
  } else if (Array.isArray(value) && value.some(isRecord)) {
    value.forEach((item) => collect(item, path, found));
  } else {
    add(typeof value === "function" ? "function" : value);
  }
  return found;
}

/** Unlike JSON alone, it tells apart the kinds of typed array, the infinities and NaN. */
export function textOf(values) {
  return JSON.stringify(values, (_, value) => {
    if (ArrayBuffer.isView(value)) return [value.constructor.name, ...value];
    return typeof value === "number" && !Number.isFinite(value) ? `${value}!` : value;
  });
}

export function digestOf(values) {
  if (values === undefined) return ABSENT;
  return createHash("sha256").update(textOf(values)).digest("hex").slice(0, 5);
}

/** For each call, the values under each path. */
export async function resultsOf(name) {
  const path = quoted(fixturePath(name));
  const { runs } = truthOf(name);
  const layers = runs.map((run) => {
    const words = [run.layer, "-", ...run.options].map(quoted).join(" ");
    return json(`layer ${path} ${words} --trace 0`, { input: JSON.stringify(nested(run.input)) });
  });
  const model = await openModel(readFixture(name), { externalData: externalData() });
  const ran = runs.map((run) => model.run(run.layer, run.input, runOptions(run.options)));
  const results = {
    inspect: json(`inspect ${path} --codes`),
    audit: json(`audit ${path}`),
    layer: layers,
    "openModel()": { ...model, params: model.tensors.map(({ name }) => model.params(name)) },
    "model.audit()": model.audit(),
    "model.run()": ran.map((run) => ({ ...run, traces: run.explain(0) })),
  };
  model.dispose();
  return new Map(Object.entries(results).map(([call, all]) => [call, collect(all, "", new Map())]));
}

/** The released fields of one fixture, as [call, path, digest]. */
export function snapshotOf(name) {
  const { fixtures, calls } = readSnapshots();
  const column = fixtures.indexOf(name);
  return Object.entries(calls).flatMap(([call, fields]) =>
    Object.entries(fields)
      .map(([path, line]) => [call, path, expanded(line)[column]])
      .filter(([, , digest]) => digest !== ABSENT),
  );
}

export const readSnapshots = () => JSON.parse(readFileSync(SNAPSHOTS, "utf8"));

// In a line, "a*3" stands for "a a a".
const shortened = (digests) =>
  digests.join(" ").replace(/(?<!\S)(\S+)( \1(?!\S))+/g, (run, one) => {
    return `${one}*${run.split(" ").length}`;
  });
const expanded = (line) =>
  line.split(" ").flatMap((word) => {
    const [digest, count = 1] = word.split("*");
    return Array(Number(count)).fill(digest);
  });

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const all = [];
  for (const name of fixtureNames) all.push(await resultsOf(name));
  const calls = Array.from(all[0].keys(), (call) => {
    const found = all.map((results) => results.get(call));
    const paths = [...new Set(found.flatMap((values) => [...values.keys()]))].sort();
    const lineOf = (path) => shortened(found.map((values) => digestOf(values.get(path))));
    return [call, Object.fromEntries(paths.map((path) => [path, lineOf(path)]))];
  });
  const snapshots = { fixtures: fixtureNames, calls: Object.fromEntries(calls) };
  writeFileSync(SNAPSHOTS, `${JSON.stringify(snapshots, null, 1)}\n`);
}
