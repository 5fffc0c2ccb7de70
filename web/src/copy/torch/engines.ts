/** Layers on PyTorch's own engines, where every CPU would give the page's numbers. */

import type { RuleOptions, Zeropoint } from "zeropoint";
import { ruleNamed, withHandle } from "../../core";
import type { DynamicExample, ExampleOperand, StaticExample } from "../example";
import { enclose, type Listing } from "../Listing";
import { fullGeometry } from "../options";
import { gridOf, print, PYTHON, schemeOf, tensorOf, vectorOf } from "./python";
import { obstacleTo } from "./quantize";

type LayerExample = StaticExample | DynamicExample;

/** The rules that are also names for torch.backends.quantized.engine, the commonest first. */
const ENGINES = ["fbgemm", "qnnpack", "onednn"] as const;
interface Engine {
  name: (typeof ENGINES)[number];
}

/** Emulated saturation is slow, so beyond this many products it is not tried. */
const MOST_PRODUCTS_TRIED = 2 ** 22;

/** The engine that gives the page's numbers, or why there is none. */
export function findEngine(zp: Zeropoint, example: LayerExample): Engine | string {
  const info = ruleNamed(zp, example.rule.like);
  // "pytorch" and "x86" run their layers as fbgemm does.
  const layersOf = (like: string) => JSON.stringify(ruleNamed(zp, like).layer);
  const name = ENGINES.find((each) => layersOf(each) === layersOf(info.variationOf || info.name));
  if (!name) return `PyTorch's engines do not compute like ${info.title}`;
  const saturates = ruleNamed(zp, name).layer.pairing !== "none";

  const operands = example.kind === "dynamic" ? [example.weight] : [example.input, example.weight];
  for (const { real, quantized } of operands) {
    const obstacle = real && obstacleTo(zp, real, quantized, example.rule);
    if (obstacle) return obstacle;
  }
  if (example.kind === "conv2d") {
    const [top, left, bottom, right] = fullGeometry(example.geometry).padding;
    if (top !== bottom || left !== right) return "PyTorch's Conv2d pads opposite sides alike";
    if (name === "onednn") return "oneDNN picks its convolution kernel by the CPU and the shape";
  }

  const { shape, codes } = example.weight.quantized;
  if ((example.result.length * codes.length) / (shape[0] ?? 1) > MOST_PRODUCTS_TRIED) {
    return "PyTorch's result for a layer this large may depend on the CPU";
  }
  const agrees = (like: string, saturatePairs: boolean) =>
    run(zp, example, { like }, saturatePairs).every(
      (value, flat) => value === example.result[flat],
    );
  if (saturates && agrees(name, true) !== agrees(name, false)) {
    return "Pairs saturate here on x86 without VNNI, which makes PyTorch's result depend on the CPU";
  }
  const versions = zp.rules.filter((rule) => [rule.name, rule.variationOf].includes(name));
  const alike = versions.every(({ name: like }) => agrees(like, false) && agrees(like, saturates));
  return alike ? { name } : "PyTorch's result here depends on its version, its build or the CPU";
}

function run(zp: Zeropoint, example: LayerExample, rule: RuleOptions, saturatePairs: boolean) {
  const { bias, relu } = example;
  const options = { weight: example.weight.quantized, bias, relu, saturatePairs, ...rule };
  if (example.kind === "dynamic") {
    const layer = zp.dynamicLinear({ ...options, reduceRange: example.reduceRange });
    return Array.from(withHandle(layer, () => layer.run(example.input).values));
  }
  const input = example.input.quantized;
  const layer = zp[example.kind]({
    ...options,
    ...example.geometry,
    input,
    output: example.output,
  });
  return Array.from(withHandle(layer, () => layer.run(input).codes));
}

export function writeOnEngine(listing: Listing, example: LayerExample, engine: Engine) {
  const remark = engine.name === "fbgemm" ? "  # needs an x86 CPU" : "";
  listing.add(`torch.backends.quantized.engine = "${engine.name}"${remark}`, "");
  if (example.kind === "dynamic")
    listing.add(`x = ${tensorOf(listing, "x", example.input, "float32")}`);
  else writeOperand(listing, "x", example.input);
  listing.add(
    example.kind !== "conv2d" && "# A Linear holds B transposed, with one row for each output.",
  );
  writeOperand(listing, "w", example.weight);
  listing.add(
    `bias = ${example.bias ? vectorOf(listing, "bias", example.bias, "float32") : "None"}`,
    "",
  );

  const relu = example.relu ? "_relu" : "";
  if (example.kind === "dynamic") {
    const reduceRange = example.reduceRange ? "True" : "False";
    listing.add(
      "packed = torch.ops.quantized.linear_prepack(w, bias)",
      `y = torch.ops.quantized.linear${relu}_dynamic(x, packed, reduce_range=${reduceRange})`,
      "",
    );
    print(listing, "y", example.result);
    return;
  }
  const { stride, padding, dilation, groups } = fullGeometry(example.geometry);
  const geometry = [
    `stride=[${stride.join(", ")}]`,
    `padding=[${padding.slice(0, 2).join(", ")}]`,
    `dilation=[${dilation.join(", ")}]`,
    `groups=${groups}`,
  ];
  const packing = ["w", "bias", ...(example.kind === "conv2d" ? geometry : [])];
  listing.add(
    `packed = torch.ops.quantized.${example.kind}_prepack${enclose("(", packing, ")", PYTHON.indent)}`,
    `y = torch.ops.quantized.${example.kind}${relu}(x, packed, ${gridOf(listing, "y", example.output, 0)})`,
    "",
  );
  print(listing, "y.int_repr()", example.result);
}

function writeOperand(listing: Listing, name: string, { real, quantized }: ExampleOperand) {
  const { shape, codes, dtype } = quantized;
  const values = real
    ? tensorOf(listing, name, real, "float32")
    : `${tensorOf(listing, name, { shape, values: codes }, "int32")}.to(torch.${dtype})`;
  listing.add(`${name} = ${values}`);
  const grid = gridOf(listing, name, quantized, shape.length);
  listing.add(
    real
      ? `${name} = torch.quantize_${schemeOf(quantized)}(${name}, ${grid}, torch.q${dtype})`
      : `${name} = torch._make_${schemeOf(quantized)}_quantized_tensor(${name}, ${grid})`,
  );
}
