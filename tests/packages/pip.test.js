// pip install into a fresh environment, from a folder and from a git URL.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../cli/cli.js";
import { folderWithSamples } from "../manual/pages.js";
import { repositoryIn, run } from "./tools.js";

const PROGRAM = `
import numpy as np, zeropoint as zp
pixels = np.loadtxt("seven.csv", delimiter=",")
print(zp.open_model("digits.tflite").session(like="litert").run(pixels)[0].argmax())
np.savez_compressed("deflated.npz", codes=np.int8([5]))
print(zp.open_model("deflated.npz").codes("codes").codes[0])`;

/** Installs `source`, and gives the names of the package's files. */
function installAndUse(context, prefix, version, source) {
  const folder = folderWithSamples(context);
  const python = join(process.env.ZEROPOINT_TOOLCHAIN, prefix, "bin/python");
  const [environment, packages] = ["env/bin", `env/lib/python${version}/site-packages`];
  run(folder, python, "-m", "venv", "env");
  run(folder, `${environment}/pip`, "install", "--quiet", source);
  const installed = run(folder, `${environment}/pip`, "freeze").match(/^\w+/gm);
  assert.deepEqual(installed, ["numpy", "zeropoint"]);
  assert.equal(run(folder, `${environment}/python`, "-c", PROGRAM), "7\n5\n");
  const printed = run(folder, `${environment}/zeropoint`, "run", "digits.tflite", "seven.csv");
  assert.match(printed, /first at index 7/);

  const files = readdirSync(join(folder, packages, "zeropoint"));
  for (const name of ["py.typed", "_native.pyi"]) assert.ok(files.includes(name), name);
  if (process.platform === "linux") {
    const module = `${packages}/zeropoint/${files.find((name) => name.endsWith(".so"))}`;
    assert.doesNotMatch(run(folder, "ldd", module, `${environment}/zeropoint`), /libz|not found/);
  }
  return files;
}

test("from a folder, on the stable ABI", (context) => {
  const folder = folderWith(context);
  run(folder, "git", "clone", "--quiet", repositoryIn(folder), "clone");
  const files = installAndUse(context, "frameworks", "3.12", join(folder, "clone"));
  assert.ok(files.includes("_native.abi3.so"));
});

test("from a git URL, on the oldest Python", (context) => {
  installAndUse(context, "python-3.11", "3.11", `git+${repositoryIn(folderWith(context))}`);
});
