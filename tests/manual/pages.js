// The README and the manual, as the tests read them.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, root } from "../cli/cli.js";

const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const paths = ["README.md", ...docs.map((name) => `docs/${name}`)];

export const pages = new Map(paths.map((path) => [path, readFileSync(join(root, path), "utf8")]));
export const manual = [...pages.values()].join("\n");

export function blocksOf(language) {
  const fenced = new RegExp("^```" + language + "\n(.*?)^```$", "gms");
  return [...manual.matchAll(fenced)].map((match) => match[1]);
}

/** A folder with the page's sample models, which the examples use. */
export function folderWithSamples(context, files) {
  const folder = folderWith(context, files);
  cpSync(join(root, "web/public/samples"), folder, { recursive: true });
  return folder;
}
