import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The program named by $CHROMIUM or $FIREFOX, after `title`, or else the first of `usual` on PATH. */
export function findBrowser(title, usual) {
  const variable = title.toUpperCase();
  const names = process.env[variable] ? [process.env[variable]] : usual;
  const folders = ["", ...(process.env.PATH ?? "").split(delimiter)];
  const path = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((candidate) => existsSync(candidate));
  if (!path) {
    throw new Error(
      `Found no ${names.join(" or ")}. Install ${title}, or set ${variable} to its path.`,
    );
  }
  return path;
}
