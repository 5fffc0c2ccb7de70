import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchFirefox } from "./firefox.js";
import { serveSite } from "./site.js";
import { TOUR, visit } from "./tour.js";

describe("Firefox", () => {
  let site;
  let browser;
  let page;
  const faults = [];
  before(async () => {
    site = await serveSite();
    browser = await launchFirefox();
    page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  });
  after(async () => {
    await browser?.close();
    site?.close();
  });

  for (const stop of TOUR) {
    test(`shows the known numbers at ${stop.link.slice(0, 70)}`, async () => {
      await visit(page, site.address, stop);
      assert.deepEqual(faults.splice(0), []);
    });
  }
});
