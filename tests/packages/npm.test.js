// The npm tarball as its users get it, in a folder outside the checkout.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../browser/chromium.js";
import { serveFolder } from "../browser/site.js";
import { root } from "../cli/cli.js";
import { run } from "./tools.js";

const folder = mkdtempSync(join(tmpdir(), "zeropoint-"));
const sample = join(root, "web/public/samples/convnet.pt");
const tool = (name) => join(root, "node_modules/.bin", name);

before(() => {
  const packed = run(root, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", "install", "--no-audit", "--no-fund", `./${packed.trim().split("\n").pop()}`);
  cpSync(join(root, "wasm/examples/page"), folder, { recursive: true });
});
after(() => rmSync(folder, { recursive: true }));

test("it works in Node", () => {
  const program = `
    import { readFileSync } from "node:fs";
    import { load } from "zeropoint";
    import { openModel } from "zeropoint/models";
    console.log((await load()).quantize([-1, 0, 1, 2], { scale: 0.1, zeroPoint: 10 }).codes.join());
    console.log((await openModel(readFileSync(${JSON.stringify(sample)}))).format);`;
  assert.equal(
    run(folder, "node", "--input-type=module", "-e", program),
    "0,10,20,30\ntorchscript\n",
  );
});

test("it has types, and works in a Vite app", async (context) => {
  run(folder, tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", "main.ts");
  run(folder, tool("vite"), "build", "--base", "./");
  const site = await serveFolder(pathToFileURL(join(folder, "dist/")));
  const browser = await launchChromium();
  context.after(() => Promise.all([browser.close(), site.close()]));
  const page = await browser.newPage();
  await page.goto(site.address);
  assert.equal(await page.locator("#codes:not(:empty)").textContent(), "0, 10, 20, 30");
  await page.setInputFiles("#model", sample);
  assert.match(await page.locator("#layers:not(:empty)").textContent(), /^quant, conv1, conv2/);
});

test("its command serves the site on loopback, and nothing beside it", async (context) => {
  const server = spawn(join(folder, "node_modules/.bin/zeropoint"), ["--port", "0"]);
  context.after(() => server.kill());
  const [, host, port] = /http:\/\/(.*):(\d+)\//.exec(await once(server.stdout, "data"));
  assert.equal(host, "127.0.0.1");
  const status = async (path, headers) => {
    const [response] = await once(get({ host, port, path, headers, agent: false }), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status("/", { range: "bytes=5-1" }), 416);
  assert.equal(await status("/"), 200);
  assert.equal(await status("/samples/mlp.pt"), 200);
  for (const path of ["/../js/index.js", "/%2e%2e/js/index.js", "/../../package.json", "/%"]) {
    assert.equal(await status(path), 404, path);
  }
});
