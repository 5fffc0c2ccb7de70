/** Reads a JSON list of links, and writes the PyTorch that the built page offers for each. */

import { json } from "node:stream/consumers";
import { launchChromium } from "../browser/chromium.js";
import { serveSite } from "../browser/site.js";
import { follow, promisedBy, readPage, takeSnippet } from "../browser/snippets.js";

const links = await json(process.stdin);
const site = await serveSite();
const browser = await launchChromium();
try {
  const page = await browser.newPage();
  await page.goto(site.address);
  await page.locator("h1").waitFor();
  const offers = [];
  for (const link of links) {
    await follow(page, link);
    const { shown, problems } = await readPage(page);
    const snippet = problems.length > 0 ? {} : await takeSnippet(page, "pytorch");
    offers.push({ link, shown, problems, ...snippet, promised: promisedBy(snippet.code ?? "") });
  }
  console.log(JSON.stringify(offers));
} finally {
  await browser.close();
  site.close();
}
