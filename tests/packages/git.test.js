// npm install from a git URL, which builds the package.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, root } from "../cli/cli.js";
import { repositoryIn, run } from "./tools.js";

test("what it builds has the site and types, and passes the tests of the API", (context) => {
  const folder = folderWith(context);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", "install", "--no-audit", "--no-fund", `git+${repositoryIn(folder)}`);
  for (const file of ["site/index.html", "js/index.d.ts", "js/models/index.d.ts"]) {
    assert.ok(existsSync(join(folder, "node_modules/zeropoint/build", file)), file);
  }

  // A copy of the tests finds the installed package, and the rest through links.
  cpSync(join(root, "tests"), join(folder, "tests"), { recursive: true });
  for (const name of ["build", "web"]) symlinkSync(join(root, name), join(folder, name));
  const tests = readdirSync(join(folder, "tests/js")).filter((name) => name.endsWith(".test.js"));
  for (const name of tests)
    run(folder, "env", "-u", "NODE_TEST_CONTEXT", "node", `tests/js/${name}`);
});
