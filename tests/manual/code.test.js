// The manual's blocks of one language make one program. `EXPRESSION; // → VALUES` is a claim.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../cli/cli.js";
import { compileCpp } from "../support/compile.js";
import { blocksOf, folderWithSamples } from "./pages.js";

const CLAIM = /^(.*); +\/\/ → (.*)$/gm;

/** The program with each claim printed through `show`, and the lines that it must print. */
function programOf(language) {
  const source = blocksOf(language).join("\n");
  const claimed = Array.from(source.matchAll(CLAIM), ([, , values]) => `${values}\n`);
  assert.ok(claimed.length > 0);
  return { source: source.replace(CLAIM, "show($1);"), claimed: claimed.join("") };
}

test("the JavaScript examples give what the manual says", (context) => {
  const { source, claimed } = programOf("js");
  const show = `const show = (value) => console.log(value.join?.(", ") ?? String(value));`;
  const cwd = folderWithSamples(context, { "example.mjs": `${show}\n${source}` });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/zeropoint"));
  assert.equal(execFileSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8" }), claimed);
});

test("the C++ examples give what the manual says", async (context) => {
  const { source, claimed } = programOf("cpp");
  const include = /^#include .*/gm;
  const program = `
    #include <iostream>
    ${source.match(include).join("\n")}
    template <class T> void show(const T& value) { std::cout << value << '\\n'; }
    template <class T> void show(const std::vector<T>& values) {
      for (const T& value : values) std::cout << (&value == values.data() ? "" : ", ") << value;
      std::cout << '\\n';
    }
    int main() { ${source.replace(include, "")} }`;
  const cwd = folderWithSamples(context);
  await compileCpp(cwd, program);
  assert.equal(execFileSync("./example", { cwd, encoding: "utf8" }), claimed);
});
