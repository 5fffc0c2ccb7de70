import type { Params, RuleOptions, Tensor, Zeropoint } from "zeropoint";
import type { ExampleOperand, LayerExample, Snippet, TensorExample } from "./example";
import { type Dialect, type ElementType, enclose, Listing } from "./Listing";
import {
  calibrationOptions,
  dynamicOptions,
  entriesOf,
  geometryOptions,
  type Options,
  paramsOptions,
} from "./options";

const ARRAYS = { float32: "Float32Array", float64: "Float64Array", int32: "Int32Array" };

const JAVASCRIPT: Dialect = {
  comment: "//",
  indent: "  ",
  brackets: ["[", "]"],
  literal: (digits) => digits,
  readFile: (name, type) => `new ${ARRAYS[type]}(read("${name}"))`,
  printed: (zp, value) => zp.formatNumber(value),
};

export function writeJavaScript(zp: Zeropoint, example: TensorExample | LayerExample): Snippet {
  const listing = new Listing(zp, JAVASCRIPT);
  listing.add(`const rule = ${object(ruleFields(example.rule))};`);
  if (example.kind === "tensor") writeTensor(listing, example);
  else writeLayer(listing, example);

  const reads = listing.files.length > 0;
  return listing.snippet([
    ...(reads ? ['import { readFileSync } from "node:fs";'] : []),
    'import { load } from "zeropoint";',
    "",
    ...(reads ? ["const read = (name) => new Uint8Array(readFileSync(name)).buffer;"] : []),
    "const zp = await load();",
    ...listing.lines,
  ]);
}

function writeTensor(listing: Listing, example: TensorExample) {
  const { data, choice, tensor, edits, rule, faked } = example;
  const withRule = (options: Options) => object([...fields(listing, "x", options), "...rule"]);
  listing.add(`const x = ${tensorOf(listing, "x", data, "float32")};`, "");
  if (faked) {
    const options = withRule(paramsOptions(listing.zp, tensor));
    listing.add(`const y = zp.fakeQuantize(x, ${options});`, "");
    print(listing, "y", faked);
    return;
  }
  if (choice.kind === "given") {
    listing.add(`const q = zp.quantize(x, ${withRule(paramsOptions(listing.zp, tensor))});`);
  } else if (choice.kind === "dynamic") {
    listing.add(`const q = zp.dynamicQuantize(x, ${withRule(dynamicOptions(choice.options))});`);
  } else if (choice.batched) {
    listing.add(
      `const observer = zp.observer(${withRule(calibrationOptions(choice.options))});`,
      "const size = x.values.length / x.shape[0];",
      "for (let start = 0; start < x.values.length; start += size) {",
      "  observer.observe(x.values.slice(start, start + size), { shape: x.shape.with(0, 1) });",
      "}",
      "const q = zp.quantize(x, { ...observer.params(), ...rule });",
      "observer.dispose();",
    );
  } else {
    listing.add(
      "// Without a scale, quantize calibrates on x.",
      `const q = zp.quantize(x, ${withRule(calibrationOptions(choice.options))});`,
    );
  }
  for (const [flat, code] of edits) listing.add(`zp.setCode(q, ${flat}, ${code});`);
  listing.add("const restored = zp.dequantize(q, rule);", "");
  print(listing, "q.codes", tensor.codes);
  print(listing, "restored", listing.zp.dequantize(tensor, rule));
}

function writeLayer(listing: Listing, example: LayerExample) {
  if (example.kind === "dynamic") {
    listing.add(`const input = ${tensorOf(listing, "input", example.input, "float32")};`);
  } else {
    writeOperand(listing, "input", example.input);
  }
  const transposed = example.kind === "linear" || example.kind === "dynamic";
  listing.add(transposed && "// A Linear holds B transposed, with one row for each output.");
  writeOperand(listing, "weight", example.weight);
  listing.add("");

  const saturation = example.saturatePairs ? ["saturatePairs: true"] : [];
  if (example.kind === "product") {
    const options = example.saturatePairs ? `, ${object(saturation)}` : "";
    listing.add(`const sums = zp.matmul(input, weight${options});`);
    print(listing, "sums", example.result);
    return;
  }

  const options = [
    "weight",
    ...(example.kind === "dynamic"
      ? fields(listing, "input", { reduceRange: example.reduceRange })
      : [
          "input",
          `output: ${object(paramsFields(listing, "output", example.output))}`,
          ...fields(listing, "layer", geometryOptions(example.geometry)),
        ]),
    ...(example.bias ? [`bias: ${listing.list("bias", example.bias, "float32")}`] : []),
    ...(example.relu ? ["relu: true"] : []),
    ...saturation,
    "...rule",
  ];
  const dynamic = example.kind === "dynamic";
  listing.add(
    `const layer = zp.${dynamic ? "dynamicLinear" : example.kind}(${object(options)});`,
    "const output = layer.run(input);",
    "layer.dispose();",
    "",
  );
  print(listing, dynamic ? "output.values" : "output.codes", example.result);
}

function writeOperand(listing: Listing, name: string, { real, quantized }: ExampleOperand) {
  const params = paramsFields(listing, name, quantized);
  const codes = { shape: quantized.shape, values: quantized.codes };
  const source = `${name}${real ? "Values" : "Codes"}`;
  listing.add(
    `const ${source} = ${tensorOf(listing, name, real ?? codes, real ? "float32" : "int32")};`,
    real
      ? `const ${name} = zp.quantize(${source}, ${object([...params, "...rule"])});`
      : `const ${name} = zp.fromCodes(${source}, ${object(params)});`,
  );
}

function print(listing: Listing, name: string, values: ArrayLike<number>) {
  const isReal = values instanceof Float32Array;
  const words = isReal ? `Array.from(${name}, (value) => zp.formatNumber(value))` : name;
  listing.print(values, `console.log(${words}.join(" "));`);
}

function tensorOf(listing: Listing, name: string, { shape, values }: Tensor, type: ElementType) {
  const list = listing.list(name, values, type, shape.at(-1));
  return object([`shape: [${shape.join(", ")}]`, `values: ${list}`]);
}

function ruleFields({ like = "pytorch", unfused }: RuleOptions): string[] {
  return [`like: ${JSON.stringify(like)}`, ...(unfused ? ["unfused: true"] : [])];
}

function paramsFields(listing: Listing, owner: string, params: Params): string[] {
  return fields(listing, owner, paramsOptions(listing.zp, params));
}

function fields(listing: Listing, owner: string, options: Options): string[] {
  return entriesOf(options).map(([name, value]) =>
    Array.isArray(value)
      ? `${name}: ${listing.list(`${owner}_${name}`, value, "float64")}`
      : `${name}: ${JSON.stringify(value)}`,
  );
}

function object(items: readonly string[]): string {
  return enclose("{ ", items, " }", JAVASCRIPT.indent);
}
