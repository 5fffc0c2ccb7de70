import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../cli/cli.js";

/** Runs a program, which must succeed, and gives what it prints. */
export function run(cwd, program, ...words) {
  const result = spawnSync(program, words, { cwd, encoding: "utf8", maxBuffer: 1 << 26 });
  assert.equal(result.status, 0, `${program} ${words.join(" ")}\n${result.stdout}${result.stderr}`);
  return result.stdout;
}

/** A git repository of the checkout as it is now, uncommitted changes included. Gives its URL. */
export function repositoryIn(folder) {
  const repository = join(folder, "zeropoint.git");
  const git = (...words) =>
    run(root, "git", "--git-dir", repository, "--work-tree", root, ...words);
  run(folder, "git", "init", "--quiet", "--bare", "--initial-branch", "main", repository);
  git("add", "--all");
  git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "-m", "All");
  return `file://${repository}`;
}
