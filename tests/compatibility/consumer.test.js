import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, root } from "../cli/cli.js";
import { compileCpp } from "../support/compile.js";

test("a C++ program that uses every released declaration builds and runs", async (context) => {
  const sources = join(root, "tests/compatibility/consumer");
  const includes = readdirSync(sources)
    .filter((name) => name.endsWith(".cpp"))
    .map((name) => `#include "${join(sources, name)}"\n`);
  const cwd = folderWith(context);
  // A struct may gain fields at its end, which a braced initializer then leaves out.
  await compileCpp(cwd, includes.join(""), ["-Wno-missing-field-initializers"]);
  const model = join(root, "web/public/samples/convnet.pt");
  assert.equal(execFileSync("./example", [model], { cwd, encoding: "utf8" }), "done\n");
});
