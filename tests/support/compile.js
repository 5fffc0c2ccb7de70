import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../cli/cli.js";

/** The zlib that the build found, which need not be the system's. */
function zlib() {
  const cache = readFileSync(join(root, "build/CMakeCache.txt"), "utf8");
  const [library, folder] = /(?<=^ZLIB_LIBRARY_RELEASE:FILEPATH=)(.*)\/.*/m.exec(cache);
  return [library, `-Wl,-rpath,${folder}`];
}

/** Builds `folder`/example from C++ source, against the libraries in build/. */
export async function compileCpp(folder, code, moreFlags = []) {
  await writeFile(join(folder, "example.cpp"), code);
  const flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-pthread", `-I${root}core/include`];
  const libraries = [
    join(root, "build/core/src/libzeropoint_formats.a"),
    join(root, "build/core/libzeropoint_core.a"),
    ...zlib(),
  ];
  const words = [...flags, ...moreFlags, "example.cpp", ...libraries, "-o", "example"];
  await promisify(execFile)(process.env.CXX ?? "c++", words, { cwd: folder });
}
