import type { Params, Tensor, Zeropoint } from "zeropoint";
import type { ExampleOperand, LayerExample, Snippet, TensorExample } from "./example";
import { type Dialect, type ElementType, enclose, Listing, withPoint } from "./Listing";
import {
  calibrationOptions,
  dynamicOptions,
  entriesOf,
  geometryOptions,
  type Options,
  paramsOptions,
} from "./options";

const TYPES = { float32: "float", float64: "double", int32: "std::int32_t" };
const ENUMS: Partial<Record<string, string>> = { dtype: "zp::DType", method: "zp::Method" };

const CPP: Dialect = {
  comment: "//",
  indent: "    ",
  brackets: ["{", "}"],
  literal(digits, type) {
    if (!Number.isFinite(Number(digits))) return digits.toUpperCase();
    if (type === "int32") return digits;
    return withPoint(digits) + (type === "float32" ? "F" : "");
  },
  readFile: (name, type, count) => `read_file<${TYPES[type]}>("${name}", ${count})`,
  printed: (zp, value) => zp.formatNumber(value),
};

const READ_FILE = `template <class T>
std::vector<T> read_file(const char* name, std::size_t count) {
  std::vector<T> values(count);
  std::ifstream file;
  file.exceptions(std::ios::failbit);
  file.open(name, std::ios::binary);
  file.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(T));
  return values;
}
`;

export function writeCpp(zp: Zeropoint, example: TensorExample | LayerExample): Snippet {
  const listing = new Listing(zp, CPP);
  const { like = "pytorch", unfused } = example.rule;
  if (example.kind === "tensor") writeTensor(listing, example);
  else writeLayer(listing, example);

  const text = listing.lines.join("\n");
  const setUp = [
    "zp::Context context;",
    ...(/\brule\b/.test(text) ? [`zp::Rule rule = zp::like(${JSON.stringify(like)});`] : []),
    ...(/\brule\b/.test(text) && unfused ? ["rule.fused = false;"] : []),
  ];
  const reads = listing.files.length > 0;
  const headers = [
    ...(/INFINITY|NAN/.test(text) ? ["cmath"] : []),
    ...(reads ? ["fstream"] : []),
    "iostream",
    "zeropoint/zeropoint.hpp",
  ];
  return listing.snippet([
    ...headers.map((header) => `#include <${header}>`),
    "",
    "namespace zp = zeropoint;",
    "",
    ...(reads ? [READ_FILE] : []),
    "int main() {",
    [...setUp, text].join("\n").replace(/^(?=.)/gm, "  "),
    "}",
  ]);
}

function writeTensor(listing: Listing, example: TensorExample) {
  const { data, choice, tensor, edits, rule, faked } = example;
  const withRule = (options: Options) => braces([...fields(listing, "x", options), ".rule = rule"]);
  listing.add(`const zp::Tensor<float> x${tensorOf(listing, "x", data, "float32")};`, "");
  if (choice.kind === "given") {
    listing.add(`const zp::Params params(${paramsOf(listing, "x", tensor)});`);
  } else if (choice.kind === "calibrated" && choice.batched) {
    const [count = 1, ...rest] = data.shape;
    listing.add(
      `zp::Observer observer(${withRule(calibrationOptions(choice.options))});`,
      `const std::size_t size = x.values.size() / ${count};`,
      "for (std::size_t start = 0; start < x.values.size(); start += size) {",
      `  observer.observe(context, std::span(x.values).subspan(start, size), {${[1, ...rest].join(", ")}});`,
      "}",
      "const zp::Params params = observer.params();",
    );
  } else if (choice.kind === "calibrated") {
    const options = withRule(calibrationOptions(choice.options));
    listing.add(`const zp::Params params = zp::calibrate(context, x, ${options});`);
  }
  if (faked) {
    listing.add("const auto y = zp::fake_quantize(context, x, params, rule);", "");
    print(listing, "y.values", faked);
    return;
  }
  listing.add(
    choice.kind === "dynamic"
      ? `auto q = zp::dynamic_quantize(context, x, ${withRule(dynamicOptions(choice.options))});`
      : "auto q = zp::quantize(context, x, params, rule);",
    ...Array.from(edits, ([flat, code]) => `q.set_code(${flat}, ${code});`),
    "const auto restored = zp::dequantize(context, q, rule);",
    "",
  );
  print(listing, "q.to_vector()", tensor.codes);
  print(listing, "restored.values", listing.zp.dequantize(tensor, rule));
}

function writeLayer(listing: Listing, example: LayerExample) {
  if (example.kind === "dynamic") {
    listing.add(
      `const zp::Tensor<float> input${tensorOf(listing, "input", example.input, "float32")};`,
    );
  } else {
    writeOperand(listing, "input", example.input);
  }
  const transposed = example.kind === "linear" || example.kind === "dynamic";
  listing.add(transposed && "// A Linear holds B transposed, with one row for each output.");
  writeOperand(listing, "weight", example.weight);
  listing.add("");

  const saturation = fields(listing, "layer", { saturatePairs: example.saturatePairs });
  if (example.kind === "product") {
    const options = example.saturatePairs ? `, ${braces(saturation)}` : "";
    listing.add(`const auto sums = zp::matmul(context, input, weight${options});`, "");
    print(listing, "sums.values", example.result);
    return;
  }

  const bias = example.bias && listing.list("bias", example.bias, "float32");
  const dynamic = example.kind === "dynamic";
  const options = braces([
    ".weight = weight",
    ...(bias ? [`.bias = ${bias}`] : []),
    ...(dynamic
      ? fields(listing, "layer", { relu: example.relu, reduceRange: example.reduceRange })
      : [
          ".input = input_params",
          `.output = zp::Params(${paramsOf(listing, "output", example.output)})`,
          ...fields(listing, "layer", { relu: example.relu }),
        ]),
    ".rule = rule",
    ...saturation,
  ]);
  if (dynamic) {
    listing.add(`const zp::DynamicLinear layer(context, ${options});`);
  } else {
    const geometry = fields(listing, "layer", geometryOptions(example.geometry), "int32");
    const last = geometry.length > 0 ? `, ${braces(geometry)}` : "";
    listing.add(`const zp::Layer layer = zp::${example.kind}(context, ${options}${last});`);
  }
  listing.add("const auto output = layer.run(context, input);", "");
  print(listing, dynamic ? "output.values" : "output.to_vector()", example.result);
}

function writeOperand(listing: Listing, name: string, { real, quantized }: ExampleOperand) {
  listing.add(`const zp::Params ${name}_params(${paramsOf(listing, name, quantized)});`);
  if (real) {
    listing.add(
      `const zp::Tensor<float> ${name}_values${tensorOf(listing, name, real, "float32")};`,
      `const auto ${name} = zp::quantize(context, ${name}_values, ${name}_params, rule);`,
    );
    return;
  }
  const { shape, codes } = quantized;
  listing.add(
    `const std::vector<std::int32_t> ${name}_codes = ${listing.list(name, codes, "int32", shape.at(-1))};`,
    `const zp::QuantizedTensor ${name}(${name}_params, {${shape.join(", ")}}, ${name}_codes);`,
  );
}

function print(listing: Listing, list: string, values: ArrayLike<number>) {
  const written = values instanceof Float32Array ? "zp::format_number(value)" : "value";
  const loop = `for (const auto value : ${list}) std::cout << ${written} << ' ';`;
  listing.print(values, `${loop}\nstd::cout << '\\n';`);
}

function tensorOf(listing: Listing, name: string, { shape, values }: Tensor, type: ElementType) {
  const list = listing.list(name, values, type, shape.at(-1));
  return braces([`.shape = {${shape.join(", ")}}`, `.values = ${list}`]);
}

function paramsOf(listing: Listing, owner: string, params: Params): string {
  return braces(fields(listing, owner, paramsOptions(listing.zp, params)));
}

function fields(listing: Listing, owner: string, options: Options, lists: ElementType = "float64") {
  return entriesOf(options).map(([option, value]) => {
    const name = option.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    if (Array.isArray(value)) return `.${name} = ${listing.list(`${owner}_${name}`, value, lists)}`;
    if (typeof value === "string") return `.${name} = ${ENUMS[name]}::${value.replace(/\W/g, "_")}`;
    const isReal = typeof value === "number" && (name === "scale" || name === "zero_point");
    return `.${name} = ${isReal ? listing.number(value, "float64") : value}`;
  });
}

function braces(items: readonly string[]): string {
  return enclose("{", items, "}", CPP.indent);
}
