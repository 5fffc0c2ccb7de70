/** How much a visitor downloads to see the front page. */

import { gzipSync } from "node:zlib";

export const FIRST_VIEW_BUDGET = 370_000;

/** Every file that a freshly opened page has asked for, with its size once gzipped. */
export async function weighFirstView(page) {
  await page.getByLabel("quantized value").waitFor();
  await page.evaluate(() => document.fonts.ready);
  await page.waitForLoadState("networkidle");
  const urls = await page.evaluate(() => [
    new URL("index.html", location.href).href,
    ...performance.getEntriesByType("resource").map(({ name }) => name),
  ]);
  return Promise.all(
    [...new Set(urls)].map(async (url) => {
      const body = await (await fetch(url)).arrayBuffer();
      return { name: url.split("/").at(-1), bytes: gzipSync(body).length };
    }),
  );
}

export function totalBytes(files) {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}
