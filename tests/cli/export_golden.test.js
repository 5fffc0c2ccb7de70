// Golden vectors are reproduced from the exported arrays alone: by the C example, and here.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, root } from "./cli.js";
import { c99, compileAndRun, exportedArrays, exportTo, fixtures } from "./export_support.js";

const example = join(root, "native/examples/golden.c");
const model = (name) => `"${join(fixtures, name)}"`;
const stateDict = `"${join(root, "web/public/samples/mlp.pt")}"`;

function exportHeader(context, words) {
  const cwd = folderWith(context);
  return { cwd, header: exportTo(cwd, "layer.h", `${words} --rename layer`).text };
}

function expectAllMatch(result) {
  assert.match(result.stdout, /^([1-9]\d*) of \1 accumulators and \1 of \1 outputs match$/m);
  assert.equal(result.status, 0);
}

const layers = {
  "a Linear of a state dict": `${stateDict} --layer linear1 --input-scale 0.02 --input-zero-point 64`,
  "a per-channel depthwise convolution": `${model("tflite_int8.tflite")} --layer 2_depthwise_conv_2d`,
  "a per-tensor convolution in uint8": `${model("tflite_operators.tflite")} --layer 0_conv_2d`,
  "a per-tensor grouped convolution": `${model("onnx_qdq.onnx")} --layer grouped`,
  "a per-channel MatMul": `${model("onnx_qoperator_per_channel.onnx")} --layer matmul_quant`,
};

for (const [title, words] of Object.entries(layers)) {
  for (const rule of ["tflite", "fbgemm"]) {
    test(`the C example reproduces ${title} like ${rule}`, (context) => {
      const { cwd } = exportHeader(context, `${words} --like ${rule}`);
      expectAllMatch(compileAndRun(cwd, example));
    });
  }
}

test("the C example reproduces the approximation in integers", (context) => {
  const { cwd, header } = exportHeader(context, layers["a Linear of a state dict"]);
  assert.match(header, /APPROXIMATION in integers alone, which differs in \d+ of \d+ golden/);
  expectAllMatch(compileAndRun(cwd, example, [...c99, "-DAPPROXIMATE"]));
});

test("the C example fails once a weight or a constant is changed", (context) => {
  const words = `${layers["a per-tensor grouped convolution"]} --like tflite`;
  const { cwd, header } = exportHeader(context, words);
  for (const array of ["weight", "multiplier"]) {
    const first = new RegExp(`(zp_layer_${array}\\[\\d+\\] = \\{\\s+)-?\\d+`);
    writeFileSync(join(cwd, "layer.h"), header.replace(first, "$1 0"));
    assert.equal(compileAndRun(cwd, example).status, 1, array);
  }
});

test("on a framework's own input, the golden output is that framework's", (context) => {
  for (const name of ["tflite_int8.tflite", "onnx_qoperator_per_channel.onnx"]) {
    const [run] = JSON.parse(readFileSync(join(fixtures, `${name}.json`), "utf8")).runs;
    const split = (values, length) =>
      Array.from({ length: values.length / length }, (_, row) =>
        values.slice(row * length, (row + 1) * length),
      );
    const input = run.input.shape.slice(1).reduceRight(split, run.input.values);
    const cwd = folderWith(context, { "input.json": JSON.stringify(input) });
    const arrays = exportedArrays(cwd, `${model(name)} --layer ${run.layer} --input input.json`);
    assert.deepEqual(arrays[`${run.layer}.golden_output`].flat(3), run.output.values);
  }
});

const float = Math.fround;
const awayFromZero = (value) => Math.sign(value) * Math.round(Math.abs(value));
const toEven = (value) =>
  Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
const shiftRounded = (value, bits) => (value + ((1n << BigInt(bits)) >> 1n)) >> BigInt(bits);

/** The formulas of docs/export.md that the C example is not run on above, before z and the clamp. */
const formulas = {
  "tflite-single": (sum, at) =>
    Number(shiftRounded(BigInt(sum) * BigInt(at("multiplier")), 31 - at("shift"))),
  "tflite-ruy": (sum, at) => {
    const product = BigInt(sum) * BigInt(at("multiplier"));
    const high = shiftRounded(product, 31 - Math.max(at("shift"), 0));
    return Number(shiftRounded(high, Math.max(-at("shift"), 0)));
  },
  "tflite-float64": (sum, at) => awayFromZero(sum * at("float_multiplier")),
  qnnpack: (sum, at) => toEven(float(float(sum) * at("float_multiplier"))),
  onednn: (sum, at) => {
    const product = float(float(float(sum) * at("input_factor")) * at("float_multiplier"));
    const scaled = float(float(product + at("float_bias")) * at("output_factor"));
    return toEven(float(scaled + at("output_zero_point"))) - at("output_zero_point");
  },
};

for (const [rule, formula] of Object.entries(formulas)) {
  test(`the constants of ${rule} give its golden outputs`, (context) => {
    const words = `${layers["a Linear of a state dict"]} --like ${rule} --rename layer`;
    const arrays = exportedArrays(folderWith(context), words);
    const outputs = arrays["layer.golden_accumulators"].map((row) =>
      row.map((accumulator, channel) => {
        const at = (name) => arrays[`layer.${name}`]?.[channel] ?? arrays[`layer.${name}`];
        const code = formula(accumulator + (at("integer_bias") ?? 0), at) + at("output_zero_point");
        return Math.min(Math.max(code, at("output_min")), at("output_max")) + 0;
      }),
    );
    assert.deepEqual(outputs, arrays["layer.golden_output"]);
    assert.ok(new Set(outputs.flat()).size > 20, "the outputs are spread over many codes");

    const approximate = arrays["layer.approximate_output"]?.flat();
    const differing = approximate?.filter((code, position) => code !== outputs.flat()[position]);
    assert.equal(arrays["layer.approximate_differences"], differing?.length);
  });
}
