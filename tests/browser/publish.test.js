import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";
import { serveFolder } from "./site.js";
import { TOUR, visit } from "./tour.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

describe("the site's archive", () => {
  let scratch;
  let unpacked;
  let site;
  let browser;
  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), "zeropoint site "));
    unpacked = join(scratch, "unpacked");
    const archive = join(scratch, "site.zip");
    const script = 'source scripts/publish.sh && archive_site "$0"';
    execFileSync("bash", ["-c", script, archive], { cwd: ROOT });
    mkdirSync(unpacked);
    execFileSync("cmake", ["-E", "tar", "xf", archive], { cwd: unpacked });
    site = await serveFolder(pathToFileURL(`${unpacked}/`));
    browser = await launchChromium();
  });
  after(async () => {
    await browser?.close();
    site?.close();
    rmSync(scratch, { recursive: true, force: true });
  });

  test("holds the whole site, with its page and its licences at the top", () => {
    const files = filesIn(unpacked);
    assert.deepEqual(files, filesIn(join(ROOT, "build/site")));
    assert.ok(files.includes("index.html") && files.includes("licences.txt"));
  });

  test("runs every view from a sub-path, with no failed or outside request", async () => {
    const context = await browser.newContext();
    const faults = [];
    context.on("request", (request) => {
      if (!request.url().startsWith(site.address)) faults.push(`requested ${request.url()}`);
    });
    context.on("requestfailed", (request) => faults.push(`failed ${request.url()}`));
    context.on("response", (response) => response.ok() || faults.push(`no ${response.url()}`));
    context.on("weberror", (failure) => faults.push(failure.error().message));

    const page = await context.newPage();
    for (const stop of TOUR) await visit(page, site.address, stop);
    assert.deepEqual(faults, []);

    const viewOf = (link) => /^#\/(\w+)/.exec(link)[1];
    const menu = await page
      .locator('nav[aria-label="Views"] a')
      .evaluateAll((links) => links.map(({ hash }) => hash));
    assert.deepEqual(new Set(TOUR.map(({ link }) => viewOf(link))), new Set(menu.map(viewOf)));
  });
});
