/** Takes the code that the page offers, and the numbers that it shows beside it. */

const TITLES = { pytorch: "PyTorch", cpp: "C++", javascript: "JavaScript" };
const RESULTS = ["Codes", "Output", "Accumulators"].map((label) => `[aria-label="${label}"] td`);

/** Goes to a link within the open page, which is far quicker than loading it anew. */
export async function follow(page, link) {
  // A view that starts afresh has no figure that still shows the link before.
  await page.evaluate(
    async (links) => {
      for (const next of links) {
        const changed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
        location.hash = next;
        await changed;
        await new Promise((done) => setTimeout(done));
      }
    },
    ["#/nowhere", link],
  );
  await page.locator(".copy-code, .field [role=alert]").first().waitFor({ state: "attached" });
}

/** The codes or outputs in sight, in all their digits, and what the fields complain of. */
export function readPage(page) {
  return page.evaluate((selector) => {
    const all = (query) => [...document.querySelectorAll(query)];
    const digits = [
      ...all(selector).map((cell) => /= ([^,]+)/.exec(cell.title)[1]),
      ...all('output[aria-label="quantized value"]').map((output) => output.textContent),
    ];
    return {
      shown: digits.map((text) => Math.fround(Number(text.replace("−", "-")))),
      problems: all(".field [role=alert]").map((alert) => alert.textContent),
    };
  }, RESULTS.join());
}

/** Gives `{ code }` or `{ refusal }`. */
export async function takeSnippet(page, language) {
  await page.locator(".copy-languages").evaluate((group, title) => {
    const button = [...group.children].find(({ textContent }) => textContent === title);
    if (button.ariaPressed !== "true") button.click();
  }, TITLES[language]);
  return page.locator(`.copy-code [data-language=${language}]`).evaluate((panel) => {
    const code = panel.querySelector("pre")?.textContent;
    return code ? { code } : { refusal: panel.textContent };
  });
}

/** The words of each line that a snippet's comments say it prints. */
export function promisedBy(code) {
  const comments = code.matchAll(/(?:#|\/\/) Prints[^:]*:(.*(?:\n *(?:#|\/\/) .*)*)/g);
  return Array.from(comments, ([, text]) =>
    text
      .replace(/#|\/\//g, "")
      .trim()
      .split(/\s+/),
  );
}
