import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { compileCpp } from "../support/compile.js";
import { eventually, expectAccessible, field, npyFile, usePlayground } from "./playground.js";
import { follow, promisedBy, readPage, takeSnippet } from "./snippets.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const ROWS = "data=[[0.12,-0.07,0.03],[1.35,-2.1,3.2]]";
const MATRICES = "a=[[0.9,-0.4,1.6],[0.1,1.2,-0.7]]&b=[[0.5,-0.8],[-0.3,0.6],[0.7,0.1]]";

/** Each link, with its result where that is known without the page. */
const EXAMPLES = [
  ["formula?x=2.25&scale=0.3", [8]],
  ["formula?x=2.25&scale=0.3&like=onnxruntime", [7]],
  ["formula?x=4294967296&scale=0.5&zero_point=1", [255]],
  ["formula?x=nan&scale=1&zero_point=3&quant_max=9", [3]],
  ["formula?x=-inf&scale=1e-7&zero_point=0.25&float_zero_point=1&dtype=int4", [-8]],
  ["tensor?data=[4,6,8]&scale=0.5&zero_point=1&dtype=int8", [9, 13, 17]],
  ["tensor?data=[-1,0,1,2]&scale=0.1&zero_point=10&edits=[[1,7]]", [0, 7, 20, 30]],
  ["tensor?data=[-127,128,0.5]&method=dynamic&like=onnxruntime", [0, 255, 127]],
  ["tensor?data=9,9,9,9&scale=1,2&zero_point=1,2&block_size=2", [10, 10, 6, 6]],
  ["tensor?data=[[0,255],[0,765]]&method=moving_average&reduce_range=1&unfused=1"],
  [
    "tensor?data=[[0,255],[0,765]]&method=moving-average&averaging_constant=0.5&batches=1",
    [0, 128, 0, 255],
  ],
  [`tensor?${ROWS}&dtype=int8&axis=-2&symmetric=1&like=tflite`],
  [`tensor?${ROWS}&dtype=uint16&method=percentile&percentile=80&quant_min=0&quant_max=999`],
  [`tensor?${ROWS}&dtype=int32&axis=0&scale=1e-9,0.5`],
  ["matmul?inputs=codes&a=255,255&b=127,127", [64770]],
  ["matmul?inputs=codes&a=255,255&b=127,127&saturate_pairs=1", [32767]],
  [
    "matmul?inputs=codes&a=255,255&a_zero_point=144&b=114,113&output_scale=1&saturate_pairs=1",
    [79],
  ],
  ["matmul?inputs=codes&a=100&b=100&output_scale=0.2", [255]],
  ["matmul?inputs=codes&a=[[3,5]]&b=[[2,2],[4,4]]&a_zero_point=1&b_zero_point=0,3", [20, 2]],
  [`matmul?${MATRICES}&per_column=1&bias=0.1,-0.3&relu=1`],
  [`matmul?${MATRICES}&a_dtype=int8&like=tflite-single`],
  [`matmul?${MATRICES}&op=dynamic&reduce_range=1&bias=1,2&relu=1&unfused=1`],
  [
    "matmul?op=conv2d&inputs=codes&a=[[1,2],[3,4]]&a_zero_point=1&b=[[1,1],[1,1]]&output_scale=1&padding=1",
    [0, 1, 1, 2, 6, 4, 2, 5, 3],
  ],
  [
    "matmul?op=conv2d&a=[[[1,2,3]],[[-3,4,1]]]&b=[[[[5,1]]],[[[7,2]]]]&groups=2&padding=0,1,0,0&stride=1,2&bias=1,2",
  ],
];

const execute = promisify(execFile);

/** Inside the package, where a program finds "zeropoint" by name. */
async function scratchFolder(t) {
  const folder = await mkdtemp(join(ROOT, "build", "snippets-"));
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

/** The words of each line that a program prints. */
async function outputOf(folder, program, ...args) {
  const { stdout } = await execute(program, args, { cwd: folder });
  return stdout
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" "));
}

async function runJavaScript(folder, programs) {
  await Promise.all(programs.map((code, n) => writeFile(join(folder, `${n}.mjs`), code)));
  const inTurn = programs.map((_, n) => `await import("./${n}.mjs");`).join("\n");
  return outputOf(folder, process.execPath, "--input-type=module", "--eval", inTurn);
}

async function runCpp(folder, code) {
  await compileCpp(folder, code);
  return outputOf(folder, "./example");
}

/** Many programs as one, since a run of the compiler takes seconds. */
function joinCpp(programs) {
  const include = /^#include .*/gm;
  const headers = new Set(programs.flatMap((code) => code.match(include)));
  const bodies = programs.map(
    (code, n) => `namespace n${n} {${code.replace(include, "").replace("int main", "void run")}}`,
  );
  const calls = programs.map((_, n) => `n${n}::run();`);
  return [...headers, ...bodies, "int main() {", ...calls, "}"].join("\n");
}

describe("copying an example as code", () => {
  const open = usePlayground();

  test("the JavaScript and the C++ print the page's numbers", async (t) => {
    const page = await open(t, "#/formula");
    const programs = { javascript: [], cpp: [] };
    for (const [link, known] of EXAMPLES) {
      await follow(page, `#/${link}`);
      const { shown, problems } = await readPage(page);
      assert.deepEqual(problems, [], link);
      if (known) assert.deepEqual(shown, known, link);
      for (const [language, list] of Object.entries(programs)) {
        const { code } = await takeSnippet(page, language);
        assert.deepEqual(promisedBy(code)[0].map(Math.fround), shown, code);
        list.push(code);
      }
    }
    // 1.3 is 2.6 steps, and 3 steps are 1.5.
    await follow(page, "#/formula?x=1.3&scale=0.5&zero_point=3&fake=1");
    for (const [language, list] of Object.entries(programs)) {
      const { code } = await takeSnippet(page, language);
      assert.deepEqual(promisedBy(code), [["1.5"]], code);
      list.push(code);
    }
    const folder = await scratchFolder(t);
    const { javascript, cpp } = programs;
    assert.deepEqual(await runJavaScript(folder, javascript), javascript.flatMap(promisedBy));
    assert.deepEqual(await runCpp(folder, joinCpp(cpp)), cpp.flatMap(promisedBy));
  });

  test("long data is a download that the programs read, and its name stays out of them", async (t) => {
    const page = await open(t, "#/tensor?data=0&scale=0.5&zero_point=3");
    const values = Array.from({ length: 40 * 30 }, (_, flat) => flat % 50);
    const buffer = npyFile([40, 30], values);
    await field(page, "data_file").setInputFiles({ name: 'my "own".npy', mimeType: "", buffer });
    await page.getByText("40 × 30").waitFor();
    const javascript = await takeSnippet(page, "javascript");
    const cpp = await takeSnippet(page, "cpp");
    assert.doesNotMatch(javascript.code + cpp.code, /own/);

    const folder = await scratchFolder(t);
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download x.bin" }).click();
    await (await saving).saveAs(join(folder, (await saving).suggestedFilename()));
    const expected = [values.map((value) => String(2 * value + 3)), values.map(String)];
    assert.deepEqual(await runJavaScript(folder, [javascript.code]), expected);
    assert.deepEqual(await runCpp(folder, cpp.code), expected);
  });

  test("PyTorch's own operators are used only where they give the same numbers", async (t) => {
    const page = await open(t, "#/formula");
    for (const [link, expected] of [
      ["formula?x=2.25&scale=0.3", /torch\.quantize_per_tensor\(x, 0\.3, 0, torch\.quint8\)/],
      ["formula?x=2.25&scale=0.3&like=onnxruntime", /do not compute like ONNX Runtime/],
      ["formula?x=1e30&scale=1", /huge values/],
      ["formula?x=1.3&scale=0.5&fake=1", /fake_quantize_per_tensor_affine\(x, 0\.5, 0, 0, 255\)/],
      [`tensor?${ROWS}&axis=0`, /PerChannelMinMaxObserver/],
      [`matmul?${MATRICES}&reduce_range=1`, /torch\.ops\.quantized\.linear\(/],
      ["matmul?inputs=codes&a=255,255&b=127,127&output_scale=300", /depend on the CPU/],
      [`matmul?${MATRICES}&op=dynamic&like=tflite`, /^There is no PyTorch for this.*TFLite/],
    ]) {
      await follow(page, `#/${link}`);
      const { code, refusal } = await takeSnippet(page, "pytorch");
      assert.match(code ?? refusal, expected);
    }
  });

  test("the writers load on demand, and the code is copied by keyboard", async (t) => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await open(t, "#/formula?x=4&scale=0.5", { permissions });
    const loaded = () =>
      page.evaluate(() =>
        performance.getEntriesByType("resource").some(({ name }) => /Snippet/.test(name)),
      );
    assert.equal(await loaded(), false);
    await page.getByRole("button", { name: "JavaScript" }).press("Enter");
    await page.getByRole("button", { name: "Copy the code" }).press("Enter");
    assert.equal(await loaded(), true);
    const { code } = await takeSnippet(page, "javascript");
    await eventually(() => page.evaluate(() => navigator.clipboard.readText()), code);
    await expectAccessible(page);
  });
});
