import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, json, refuses, shell, text } from "./cli.js";

const longRow = Array.from({ length: 100_000 }, (_, index) => index % 256).join();

test("a literal may start with a minus or a bracket, in any position", () => {
  const codesOf = (words) => json(`quantize --dtype int8 ${words}`).codes;
  assert.equal(codesOf("--scale 0.5 -1.5"), -3);
  assert.equal(codesOf("-.5 --scale 0.5 --zero-point -2"), -3);
  assert.equal(codesOf("--scale 1 -inf"), -128);
  assert.deepEqual(codesOf(`"[[11]]" "--scale=[[11]]" --zero-point=-2`), [[-1]]);
});

test("a file or standard input is read, and what was skipped is said", (context) => {
  const cwd = folderWith(context, { "x.csv": "a;b\r\n0,5;1\r\n", 2: "7" });
  const result = shell("zeropoint quantize x.csv --scale 0.5 --json", { cwd });
  assert.deepEqual(JSON.parse(result.stdout).codes, [1, 2]);
  assert.match(result.stderr, /^zeropoint: note: x\.csv: Skipped line 1 as a heading/);
  assert.equal(json("quantize - --scale 2", { cwd, input: "8" }).codes, 4);
});

test("unreadable input is named", (context) => {
  const cwd = folderWith(context, { "ragged.csv": "1,2\n3" });
  refuses("quantize ragged.csv", /ragged\.csv: line 2, column 1: this row has 1 value/, { cwd });
  refuses("quantize missing.npy", /cannot read "missing\.npy"/, { cwd });
  refuses("quantize 1 --scale 1,x", /--scale: line 1, column 3: "x" is not a number/);
  refuses("quantize ''", /holds no numbers/);
  refuses("matmul - -", /given twice/, { input: "1" });
});

test("misuse points to the help", () => {
  refuses("", /a command is missing/);
  refuses("quantise 1", /"quantise" is no command; the commands are quantize/);
  refuses("quantize", /TENSOR is required\nSee "zeropoint quantize --help"/);
  refuses("quantize 1 --scael 1", /--scael/);
  refuses("quantize 1 -2", /-2/);
});

test("-o saves in every format, and the file reads back", (context) => {
  const cwd = folderWith(context);
  const names = ["q.csv", "q.json", "q.npy", "q.tsv", "q.txt"];
  for (const name of names) {
    text(`quantize "[[1, -2], [3, 4]]" --scale 0.5 --dtype int8 -o ${name}`, { cwd });
    const { values } = json(`dequantize ${name} --scale 0.5 --dtype int8`, { cwd });
    assert.deepEqual(values.flat(), [1, -2, 3, 4]);
  }
  assert.equal(readFileSync(join(cwd, "q.csv"), "utf8"), "2,-4\n6,8\n");
  assert.deepEqual(readdirSync(cwd).sort(), names);
  refuses("quantize 1 -o q.xlsx", /\.npy, \.csv/, { cwd });
  refuses("quantize 1 -o nowhere/q.csv", /cannot write "nowhere\/q\.csv"/, { cwd });
});

test("a failed write leaves the old file as it was", (context) => {
  const cwd = folderWith(context, { "x.csv": longRow, "q.csv": "old" });
  const result = shell("ulimit -f 1; zeropoint quantize x.csv -o q.csv", { cwd });
  assert.equal(result.status, 2);
  assert.match(result.stderr, /cannot write "q\.csv"/);
  assert.equal(readFileSync(join(cwd, "q.csv"), "utf8"), "old");
  assert.deepEqual(readdirSync(cwd).sort(), ["q.csv", "x.csv"]);
});

test("a full disk is an error", { skip: !existsSync("/dev/full") }, () => {
  refuses("quantize 1 > /dev/full", /cannot write to standard output/);
});

test("a closed pipe is an error", (context) => {
  const cwd = folderWith(context, { "x.csv": longRow });
  const result = shell(`{ zeropoint quantize x.csv --json; echo "status $?" >&2; } | true`, {
    cwd,
  });
  assert.match(result.stderr, /cannot write to standard output.*\nstatus 2/);
});

test("tensors are aligned, and large ones shortened", () => {
  const matrix = text(`quantize "[[1, 100], [20, 3]]" --scale 1`);
  assert.ok(matrix.includes("Codes\n  [[  1, 100],\n   [ 20,   3]]\n"), matrix);
  const long = text("quantize - --scale 1", { input: longRow });
  assert.ok(long.includes("  [0, 1, 2, ..., 157, 158, 159]\n"), long);
});

test("a quantized tensor's printout brings its parameters, and stands for its codes", () => {
  const printout = (values, scale, zeroPoint, dtype = "quint8") =>
    `'tensor(${values}, dtype=torch.${dtype},\n quantization_scheme=torch.per_tensor_affine, scale=${scale}, zero_point=${zeroPoint})'`;
  const x = printout("[-1., 0., 1., 2.]", 0.1, 10);
  assert.deepEqual(json(`quantize ${x}`).codes, [0, 10, 20, 30]);
  assert.deepEqual(json(`quantize ${x} --zero-point 11`).codes, [1, 11, 21, 31]);
  assert.deepEqual(json(`convert ${x} --to int8`).codes, [-128, -118, -108, -98]);
  assert.deepEqual(json(`dequantize ${x}`).values, [-1, 0, 1, 2]);

  // −1 × 0.5 + 2 × 1 is 1.5, which is the code 6 at a scale of 0.25.
  const w = printout("[[0.5000, 0.0000, 0.0000, 1.0000]]", 0.5, 0, "qint8");
  const found = json(`linear ${x} ${w} --output-scale 0.25 --expect ${printout("[1.5]", 0.25, 0)}`);
  assert.deepEqual(found.codes, [6]);
  assert.ok(found.matches.length > 0);
});

test("a column that may have decimal commas is not read as two in silence", () => {
  assert.match(json("quantize - --scale 1", { input: "1,5\n2,25\n" }).notes[0], /two columns/);
  assert.deepEqual(json("quantize - --scale 0.25", { input: "1,5;\n2,25;\n" }).codes, [[6], [9]]);
});
