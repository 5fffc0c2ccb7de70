// Small models for the export's tests, and the means to read and compile what it writes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, shell } from "./cli.js";

export const fixtures = join(root, "tests/fixtures/models");

const arrayTypes = {
  I8: Int8Array,
  I32: Int32Array,
  I64: BigInt64Array,
  U64: BigUint64Array,
  BF16: Uint16Array,
  F16: Uint16Array,
  F32: Float32Array,
  F64: Float64Array,
};

/** A safetensors file from [name, dtype, shape, values]. 16-bit floats are given as their bits. */
export function safetensors(tensors) {
  let offset = 0;
  const data = [];
  const entries = tensors.map(([name, dtype, shape, values]) => {
    const bytes = Buffer.from(arrayTypes[dtype].from(values).buffer);
    data.push(bytes);
    offset += bytes.length;
    return [name, { dtype, shape, data_offsets: [offset - bytes.length, offset] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return Buffer.concat([length, header, ...data]);
}

/** The tensors of a Linear from 3 inputs to 2 outputs, which lacks its input's parameters. */
export function linear(name, { zeroPoint = 0 } = {}) {
  return [
    [`${name}.weight`, "I8", [2, 3], [1, -2, 3, -128, 127, 0]],
    [`${name}.weight_scale`, "F64", [], [0.25]],
    [`${name}.weight_zero_point`, "I32", [], [zeroPoint]],
    [`${name}.bias`, "F32", [2], [1.0625, -2]],
    [`${name}.output_scale`, "F64", [], [3]],
    [`${name}.output_zero_point`, "I32", [], [7]],
  ];
}

/** Runs `zeropoint export WORDS -o FILE` in a folder, and returns the file and the report. */
export function exportTo(cwd, file, words) {
  const result = shell(`zeropoint export ${words} -o ${file} --json`, { cwd });
  assert.equal(result.status, 0, `export ${words}\n${result.stderr}`);
  const bytes = readFileSync(join(cwd, file));
  return { bytes, text: bytes.toString(), report: JSON.parse(result.stdout) };
}

export function exportedArrays(cwd, words) {
  return JSON.parse(exportTo(cwd, "arrays.json", words).text);
}

const strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-ffp-contract=off", "-I."];
export const c99 = ["-std=c99", "-x", "c"];
export const cxx17 = ["-std=c++17", "-x", "c++"];

/** Compiles one file without a warning, and runs it. */
export function compileAndRun(cwd, source, flags = c99) {
  const compiler = flags.includes("c++") ? "c++" : "cc";
  const options = { cwd, encoding: "utf8" };
  const built = spawnSync(compiler, [...strict, ...flags, source, "-lm", "-o", "program"], options);
  assert.ifError(built.error);
  assert.equal(built.status, 0, built.stderr);
  return spawnSync("./program", options);
}
