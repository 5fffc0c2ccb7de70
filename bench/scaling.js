// The command line's time and peak memory at a usual size, and at ten times that.
//   node bench/scaling.js
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { binary } from "../tests/cli/cli.js";

const COLUMNS = 1000;
const USUAL_ROWS = 1000;
const RUNS = 3;

function linesOf(rows, cell, separator) {
  const line = (row) =>
    Array.from({ length: COLUMNS }, (_, column) => cell((row * 31 + column * 17) % 200)).join(
      separator,
    );
  return Array.from({ length: rows }, (_, row) => line(row));
}

/** A safetensors file of small quantized layers. */
function modelOf(layers) {
  const header = {};
  const scale = Buffer.from(Float32Array.of(0.5).buffer);
  const data = Buffer.concat([scale, Buffer.alloc(COLUMNS, 7)]);
  for (let layer = 0; layer < layers; layer++) {
    const [start, middle, end] = [0, scale.length, data.length].map(
      (at) => at + layer * data.length,
    );
    header[`fc${layer}.weight_scale`] = { dtype: "F32", shape: [], data_offsets: [start, middle] };
    header[`fc${layer}.weight`] = {
      dtype: "I8",
      shape: [10, COLUMNS / 10],
      data_offsets: [middle, end],
    };
  }
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer);
  return Buffer.concat([length, text, ...Array(layers).fill(data)]);
}

const real = (number) => (number / 7).toFixed(4);
const table = (rows) => linesOf(rows, real, ",").join("\n");

const CASES = [
  ["CSV to .npy", table, "quantize input -o out.npy"],
  [
    "A printout to JSON",
    (rows) => `tensor([[${linesOf(rows, real, ", ").join("],\n[")}]])`,
    "quantize input --json",
  ],
  ["Histogram calibration", table, "calibrate input --method histogram"],
  ["Calibration per row", table, "quantize input --axis 0"],
  [
    "Trying every rule",
    (rows) => linesOf(rows, String, ",").join("\n"),
    "quantize input --scale 1 --expect input",
  ],
  ["Inspecting layers", modelOf, "inspect input --json"],
  ["Auditing them", modelOf, "audit input --json"],
  ["Exporting them", modelOf, "export input -o out.h"],
];

function measure(cwd, content, words) {
  writeFileSync(join(cwd, "input"), content);
  const runs = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    // Node cannot ask for a child's peak memory, and GNU time can.
    const command = ["--format=%M", "--output=peak", binary, ...words.split(" ")];
    execFileSync("time", command, { cwd, stdio: "ignore" });
    const ms = performance.now() - start;
    return { ms, megabytes: (Number(readFileSync(join(cwd, "peak"))) * 1024) / 1e6 };
  });
  return runs.reduce((best, run) => (run.ms < best.ms ? run : best));
}

const folder = mkdtempSync(join(tmpdir(), "zeropoint-"));
console.log("| Work | A million values | Ten million: time | Memory |\n| --- | --- | --- | --- |");
for (const [title, make, words] of CASES) {
  const [usual, large] = [1, 10].map((times) => measure(folder, make(times * USUAL_ROWS), words));
  const growth = (name) => `× ${(large[name] / usual[name]).toFixed(1)}`;
  const start = `${usual.ms.toFixed(0)} ms, ${usual.megabytes.toFixed(0)} MB`;
  console.log(`| ${title} | ${start} | ${growth("ms")} | ${growth("megabytes")} |`);
}
rmSync(folder, { recursive: true });
