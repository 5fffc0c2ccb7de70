// The names that programs and links rely on. To add the present ones to the released:
//   node tests/compatibility/names.js
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { load } from "zeropoint";
import { openModel } from "zeropoint/models";
import { root, shell, text } from "../cli/cli.js";
import { blocksOf } from "../manual/pages.js";

const RELEASED = new URL("../fixtures/released/names.json", import.meta.url);
const SAMPLES = join(root, "web/public/samples");
const VIEWS = ["formula", "tensor", "matmul", "model", "faults", "speed"];

/** Every field of a value, as "layers.weight.scale". */
function fieldsOf(value) {
  if (Array.isArray(value)) return value.flatMap(fieldsOf);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([name, part]) => [
    name,
    ...fieldsOf(part).map((inner) => `${name}.${inner}`),
  ]);
}

/** Each command's options, and the JSON fields that the examples of its help give. */
function commandNames() {
  const cwd = mkdtempSync(join(tmpdir(), "zeropoint-"));
  cpSync(SAMPLES, cwd, { recursive: true });
  writeFileSync(join(cwd, "network.json"), blocksOf("json")[0]);
  const commands = /^Commands:\n(.*?)\n\n/ms.exec(text("--help"))[1].match(/(?<=^ +)\w+/gm);
  const groups = commands.flatMap((command) => {
    const help = text(`${command} --help`);
    const examples = help.split("\nExamples:\n")[1].trimEnd().split("\n");
    const results = examples.map((line) =>
      JSON.parse(shell(`${line.replace(" --json", "")} --json`, { cwd }).stdout),
    );
    return [
      [`options of ${command}`, help.match(/--[a-z-]+/g)],
      [`fields of ${command}`, fieldsOf(results)],
    ];
  });
  text("export convnet.pt --layer conv1 --rename layer -o layer.json", { cwd });
  const exported = Object.keys(JSON.parse(readFileSync(join(cwd, "layer.json"), "utf8")));
  rmSync(cwd, { recursive: true });
  return [...groups, ["arrays of an export", exported]];
}

async function javaScriptNames() {
  const zp = await load();
  const model = await openModel(readFileSync(join(SAMPLES, "convnet.pt")));
  const run = model.run("conv1", model.exampleInput("conv1"));
  return [
    ["rules", zp.rules.map(({ name }) => name)],
    ["members of load()", Object.keys(zp)],
    ["members of a model", fieldsOf(model)],
    ["members of a run", fieldsOf(run)],
    ["members of an audit", fieldsOf(model.audit())],
    ["members of a trace", fieldsOf(run.explain(0))],
  ];
}

async function linkNames(view) {
  const { module } = await runnerImport(join(root, `web/src/views/${view}/fields.ts`));
  return [`parameters of #/${view}`, Object.keys(module[`${view}Spec`].defaults)];
}

export async function presentNames() {
  const links = await Promise.all(VIEWS.map(linkNames));
  return new Map([...commandNames(), ...(await javaScriptNames()), ...links]);
}

export function releasedNames() {
  const groups = Object.entries(JSON.parse(readFileSync(RELEASED, "utf8")));
  return new Map(groups.map(([group, names]) => [group, names.split(" ")]));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const all = releasedNames();
  for (const [group, names] of await presentNames()) {
    all.set(group, [...new Set([...(all.get(group) ?? []), ...names])].sort());
  }
  const lines = Array.from(all, ([group, names]) => [group, names.join(" ")]);
  writeFileSync(RELEASED, `${JSON.stringify(Object.fromEntries(lines), null, 2)}\n`);
}
