// Campaigns on the sample models. tests/python replays their trials in the real frameworks.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { openModel } from "zeropoint/models";
import { folderWithSamples } from "../manual/pages.js";
import { binary, json, refuses, text } from "./cli.js";

const CAMPAIGN = "faults digits.tflite digits.npy --like litert";

test("a seed gives the same trials on every kernel and count of threads, and in wasm", async (t) => {
  const cwd = folderWithSamples(t);
  const words = `${CAMPAIGN} --target all --trials 1 --bits 0,7,22 --seed 5`;
  const csvOf = (more, env) => {
    text(`${words} ${more} -o trials.csv`, { cwd, env });
    return readFileSync(join(cwd, "trials.csv"), "utf8");
  };
  const expected = csvOf("", { ZEROPOINT_KERNEL: "scalar" });
  assert.ok(expected.split("\n").length > 50);
  assert.equal(csvOf("--threads 2"), expected);
  assert.notEqual(text(`${CAMPAIGN} --seed 1`, { cwd }), text(CAMPAIGN, { cwd }));

  const [model, digits] = await Promise.all(
    ["digits.tflite", "digits.npy"].map((name) => openModel(readFileSync(join(cwd, name)))),
  );
  const options = { like: "litert", target: "all", trials: 1, bits: [0, 7, 22], seed: 5 };
  const campaign = model.campaign(digits.asDump(), options);
  assert.equal(campaign.run({ most: 3 }), false);
  assert.equal(campaign.report().trials.length, 3);
  assert.equal(campaign.run(), true);
  assert.equal(campaign.trialsAsCsv(), expected);
  for (const handle of [campaign, digits, model]) handle.dispose();
});

test("a trial in a float bias replays through edit and run", (t) => {
  const cwd = folderWithSamples(t);
  const model = "convnet.pt";
  const input = `"${JSON.stringify([Array(3).fill(Array(8).fill(Array(8).fill(0.5)))])}"`;
  const [worst] = json(`faults ${model} ${input} --target fc.bias --bits 26`, { cwd }).worst;
  text(`edit ${model} --flip '${worst.tensor}[${worst.index}]:26' -o edited.pt`, { cwd });
  const [before, after] = [model, "edited.pt"].map((file) => {
    text(`run ${file} ${input} -o out.csv`, { cwd });
    return readFileSync(join(cwd, "out.csv"), "utf8").trim().split(/[,\n]/);
  });
  assert.ok(worst.changed_outputs > 0);
  assert.equal(before.filter((value, at) => value !== after[at]).length, worst.changed_outputs);
});

test("Ctrl-C keeps the finished trials", async (t) => {
  const cwd = folderWithSamples(t);
  const words = `${CAMPAIGN} --bit-error-rate 0.001 --trials 200000 -o part.json`;
  const child = spawn(binary, words.split(" "), { cwd, stdio: "ignore" });
  const ended = once(child, "close");
  await setTimeout(2000);
  child.kill("SIGINT");
  assert.deepEqual(await ended, [130, null]);
  const report = JSON.parse(readFileSync(join(cwd, "part.json"), "utf8"));
  assert.deepEqual([report.complete, report.planned], [false, 200000]);
  assert.ok(report.trials.length > 0);
});

test("bad labels and targets are named", (t) => {
  const cwd = folderWithSamples(t);
  refuses(`${CAMPAIGN} --labels 1,2,3`, /3 labels.*64/, { cwd });
  refuses(`${CAMPAIGN} --target nowhere`, /nowhere/, { cwd });
  refuses(`${CAMPAIGN} -o trials.txt`, /\.csv or \.json/, { cwd });
});
