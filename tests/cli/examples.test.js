// Every example in the help and in the manual is run as written.
import assert from "node:assert/strict";
import { test } from "node:test";
import { blocksOf, folderWithSamples, manual } from "../manual/pages.js";
import { shell, text } from "./cli.js";

/** The examples use the page's sample models, and for `network` the manual's first JSON block. */
function exampleFolder(context) {
  return folderWithSamples(context, { "network.json": blocksOf("json")[0] });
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
