import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../cli/cli.js";
import { pages } from "./pages.js";

/** As GitHub makes them from headings. */
function anchorsOf(text) {
  return Array.from(text.matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link in the manual leads to a file, and to a heading in it", () => {
  for (const [path, text] of pages) {
    for (const [link, file, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(path), file) : path;
      assert.ok(existsSync(join(root, target)), `${path}: ${link}`);
      if (anchor) assert.ok(anchorsOf(pages.get(target)).includes(anchor), `${path}: ${link}`);
    }
  }
});
