// What each format makes of awkward values, and of names that are meant to break it.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hasFields, json } from "./cli.js";
import {
  c99,
  compileAndRun,
  cxx17,
  exportedArrays,
  exportTo,
  linear,
  safetensors,
} from "./export_support.js";

const awkwardValues = safetensors([
  ["wide", "I64", [2], [-(2n ** 63n), 2n ** 53n + 1n]],
  ["unsigned", "U64", [], [2n ** 64n - 1n]],
  ["lowest", "I32", [], [-(2 ** 31)]],
  ["floats", "F32", [5], [0.1, 2 ** -149, Infinity, -Infinity, NaN]],
  ["brain", "BF16", [1], [0xbfc0]],
  ["half", "F16", [1], [0x3e00]],
  ["empty", "I8", [0, 3], []],
]);

const hostileNames = [
  "*/ #error escaped /*",
  "line\n#error escaped\r\n",
  "splice\\",
  "trigraph??/",
  "int",
  "9lives",
  "a.b",
  "a_b",
  "A_B",
  "a_b.count",
  "权重",
  "\u202eoverride",
  "nul\0",
  "clear\u001b[2J",
  "!",
  '=HYPERLINK("x"),1',
  "+1",
  "-1",
  "@1",
  "\t=1",
  "\r=1",
  "'+1",
  "../../escaped",
  "/fc/Gemm",
  "..\\escaped",
  "_meta",
];

/** Each tensor holds its position in the list of names. */
function hostileFolder(context) {
  const tensors = hostileNames.map((name, position) => [name, "I8", [1], [position]]);
  return folderWith(context, { model: safetensors(tensors) });
}

const positions = hostileNames.map((_, position) => position);
const ascending = (numbers) => numbers.map(Number).sort((left, right) => left - right);

/** The words of a memory image, as $readmemh sees them. */
const wordsOf = (text) => text.replace(/\/\/.*/g, "").match(/\S+/g);

test("JSON keeps 64-bit integers, floats and empty arrays exactly", (context) => {
  const cwd = folderWith(context, { model: awkwardValues });
  const { text } = exportTo(cwd, "out.json", "model");
  assert.match(text, /"wide": \[-9223372036854775808, 9007199254740993\]/);
  assert.match(text, /"unsigned": 18446744073709551615\b/);
  hasFields(JSON.parse(text), {
    floats: [Math.fround(0.1), 2 ** -149, "inf", "-inf", "nan"],
    brain: [-1.5],
    half: [1.5],
    empty: [],
  });
  assert.deepEqual(JSON.parse(text)._meta.arrays.empty.shape, [0, 3]);
});

test("a header keeps them too, in C and in C++", (context) => {
  const cwd = folderWith(context, {
    model: awkwardValues,
    "main.c": `#include "out.h"
#include "out.h"
int main(void) {
  return !(zp_wide[0] == INT64_MIN && zp_wide[1] == 9007199254740993 &&
           zp_unsigned == UINT64_MAX && ZP_LOWEST == INT32_MIN && zp_floats[0] == 0.1f &&
           zp_floats[1] == 0x1p-149f && zp_floats[3] == -INFINITY && isnan(zp_floats[4]) &&
           zp_brain[0] == -1.5f && zp_half[0] == 1.5f && ZP_EMPTY_COUNT == 0 && ZP_EMPTY_DIM1 == 3);
}
`,
  });
  exportTo(cwd, "out.h", "model");
  assert.equal(compileAndRun(cwd, "main.c", c99).status, 0);
  assert.equal(compileAndRun(cwd, "main.c", cxx17).status, 0);
});

test("CSV has a row for each element", (context) => {
  const cwd = folderWith(context, { model: safetensors(linear("fc")) });
  const rows = exportTo(cwd, "out.csv", "model").text.split("\n");
  assert.deepEqual(rows.slice(0, 2), ["array,index0,index1,value", "fc.weight,0,0,1"]);
  for (const row of ["fc.weight,1,0,-128", "fc.weight_scale,,,0.25", "fc.bias,0,,1.0625"]) {
    assert.ok(rows.includes(row), row);
  }
});

test("hex has words of 32 bits at the addresses that it lists, or one array's own", (context) => {
  const cwd = folderWith(context, { model: safetensors(linear("fc")) });
  const { text } = exportTo(cwd, "out.hex", "model --layer fc");
  const words = wordsOf(text);
  assert.ok(text.includes(`reg [31:0] memory [0:${words.length - 1}];`));
  const wordsAt = (name) => {
    const [, address, count] = new RegExp(`^// +(\\d+) +(\\d+)  fc.${name}:`, "m").exec(text);
    return words.slice(Number(address), Number(address) + Number(count)).join(" ");
  };
  assert.equal(wordsAt("weight"), "00000001 fffffffe 00000003 ffffff80 0000007f 00000000");
  assert.equal(wordsAt("weight_scale"), "00000000 3fd00000");
  assert.equal(wordsAt("bias"), "3f880000 c0000000");
  assert.equal(wordsAt("output_zero_point"), "00000007");

  const alone = exportTo(cwd, "out.mem", "model --array fc.weight").text;
  assert.ok(alone.includes("reg [7:0] memory [0:5];"));
  assert.deepEqual(wordsOf(alone), ["01", "fe", "03", "80", "7f", "00"]);
});

test("hostile names stay comments in a header, and get an identifier each", (context) => {
  const cwd = hostileFolder(context);
  const { text } = exportTo(cwd, "out.h", "model");
  assert.match(text, /^[ -~\n]*$/);
  const identifiers = [...text.matchAll(/^ZEROPOINT_DATA int8_t (\w+)/gm)].map((found) => found[1]);
  const prints = identifiers.map((identifier) => `  printf("%d ", ${identifier}[0]);\n`);
  const main = `#include <stdio.h>\n#include "out.h"\nint main(void) {\n${prints.join("")}}\n`;
  writeFileSync(join(cwd, "main.c"), main);
  for (const language of [c99, cxx17]) {
    const printed = compileAndRun(cwd, "main.c", language).stdout;
    assert.deepEqual(ascending(printed.trim().split(" ")), positions);
  }
});

test("hostile names stay comments in hex, and never become paths", (context) => {
  const cwd = hostileFolder(context);
  const { text } = exportTo(cwd, "out.hex", "model");
  assert.match(text, /^[ -~\n]*$/);
  assert.deepEqual(ascending(wordsOf(text).map((word) => `0x${word}`)), positions);
  assert.deepEqual(readdirSync(cwd).sort(), ["model", "out.hex"]);
});

test("hostile names stay distinct cells in CSV, and none is a formula", (context) => {
  const { text } = exportTo(hostileFolder(context), "out.csv", "model");
  const rows = [...text.matchAll(/("(?:[^"]|"")*"|[^",\r\n]*),(\w+),(\w+)\n/gy)].slice(1);
  assert.deepEqual(ascending(rows.map((row) => row[3])), positions);
  const names = rows.map((row) => row[1].replace(/^"|"$/g, "").replaceAll('""', '"'));
  assert.equal(new Set(names).size, hostileNames.length);
  assert.ok(!text.includes("\u001b"));
  assert.ok(names.includes(`'=HYPERLINK("x"),1`));
  for (const name of names) {
    assert.doesNotMatch(name, /^[=+\-@\t\r]/);
  }
});

test("hostile names come back from JSON and safetensors as they were", (context) => {
  const cwd = hostileFolder(context);
  const arrays = exportedArrays(cwd, "model");
  const { bytes } = exportTo(cwd, "out.safetensors", "model");
  const dataStart = 8 + Number(bytes.readBigUInt64LE(0));
  const header = JSON.parse(bytes.subarray(8, dataStart));
  hostileNames.forEach((name, position) => {
    assert.deepEqual(arrays[name === "_meta" ? "_meta#2" : name], [position], name);
    assert.equal(bytes[dataStart + header[name].data_offsets[0]], position, name);
  });
});

test("no entry of an .npz file leads out of its folder", (context) => {
  const cwd = hostileFolder(context);
  const { bytes } = exportTo(cwd, "out.npz", "model");
  assert.ok(!bytes.includes("../") && !bytes.includes("..\\") && !bytes.includes("nul\0"));
  assert.ok(exportedArrays(cwd, "out.npz")["/fc/Gemm"]);
  assert.equal(json("inspect out.npz", { cwd }).tensors.length, hostileNames.length);
  assert.deepEqual(exportedArrays(cwd, "out.npz")["__/__/escaped"], [
    hostileNames.indexOf("../../escaped"),
  ]);
});
