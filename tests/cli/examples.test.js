// Every example in the help and in the manual is run as written.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, root, shell, text } from "./cli.js";

const pages = [
  "README.md",
  "docs/command-line.md",
  "docs/input.md",
  "docs/models.md",
  "docs/export.md",
];
const manual = pages.map((page) => readFileSync(join(root, page), "utf8")).join("\n");

function blocksOf(language) {
  const fenced = new RegExp("^```" + language + "\n(.*?)^```$", "gms");
  return [...manual.matchAll(fenced)].map((match) => match[1]);
}

/** The examples use the page's sample models, and for `network` the manual's first JSON block. */
function exampleFolder(context) {
  const folder = folderWith(context, { "network.json": blocksOf("json")[0] });
  cpSync(join(root, "web/public/samples"), folder, { recursive: true });
  return folder;
}

/** A line of "..." in the manual stands for any lines. */
function outputPattern(shown) {
  const escape = (part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(
    `^${shown
      .split(/^\.\.\.\n/m)
      .map(escape)
      .join("(?:.*\n)*")}$`,
  );
}

const commandList = /^Commands:\n(.*?)\n\n/ms.exec(text("--help"))[1];
const commands = commandList.split("\n").map((line) => line.trim().split(" ")[0]);

for (const command of ["", ...commands]) {
  test(`the examples of "zeropoint ${command} --help" run`, (context) => {
    const cwd = exampleFolder(context);
    const help = text(`${command} --help`);
    const examples = help.split("\nExamples:\n")[1].trimEnd().split("\n");
    for (const example of examples) {
      const result = shell(example, { cwd });
      assert.equal(result.status, 0, `${example}\n${result.stderr}`);
    }
  });
}

test("the manual names every command and option", () => {
  for (const command of commands) {
    assert.ok(manual.includes(`\`${command}`), command);
    for (const [option] of text(`${command} --help`).matchAll(/--[a-z-]+/g)) {
      assert.ok(manual.includes(option), `${command} ${option}`);
    }
  }
});

test("the manual's examples print what it shows", (context) => {
  const cwd = exampleFolder(context);
  const examples = blocksOf("console").flatMap((block) => block.split(/^\$ /m).slice(1));
  assert.ok(examples.length > 0);
  for (const example of examples) {
    const [command, ...shown] = example.split("\n");
    const { stdout } = shell(`exec 2>&1\n${command}`, { cwd });
    assert.match(stdout, outputPattern(shown.join("\n")), `${command}\n${stdout}`);
  }
});
