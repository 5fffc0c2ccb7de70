/** The integer sums of a product or a layer, in plain torch operations. */

import type { Zeropoint } from "zeropoint";
import { withHandle } from "../../core";
import type { ExampleOperand, ProductExample, StaticExample } from "../example";
import { enclose, type Listing } from "../Listing";
import { fullGeometry } from "../options";
import { NoPyTorch, PYTHON, tensorOf } from "./python";
import { writeCodes, writeGrid, writeZeroPoint } from "./quantize";

/** Defines `acc`, with the output channels along its last axis. */
export function writeSums(listing: Listing, example: ProductExample | StaticExample) {
  writeOperand(listing, "x", example.input, example);
  listing.add(
    example.kind === "linear" && "# A Linear holds B transposed, with one row for each output.",
  );
  writeOperand(listing, "w", example.weight, example);
  if (example.kind === "conv2d") {
    writeConvolution(listing, example);
    return;
  }
  const transposed = example.kind === "linear" ? ".T" : "";
  listing.add(`acc = (x_codes - x_z).long() @ (w_codes - w_z).long()${transposed}`);
  if (example.saturatePairs) {
    listing.add(
      "# Each two neighbouring products share a 16-bit lane, and lose what does not fit.",
      `products = x_codes[:, :, None] * w_codes${transposed}`,
      "pairs = torch.stack([pair.sum(1) for pair in products.split(2, dim=1)])",
      "acc -= (pairs - pairs.clamp(-32768, 32767)).sum(0)",
    );
  }
}

function writeOperand(
  listing: Listing,
  name: string,
  { real, quantized }: ExampleOperand,
  { rule }: ProductExample | StaticExample,
) {
  if (real) {
    listing.add(`${name} = ${tensorOf(listing, name, real, "float32")}`);
    writeGrid(listing, name, quantized);
    writeCodes(listing, name, real, quantized, rule);
  } else {
    const codes = { shape: quantized.shape, values: quantized.codes };
    listing.add(`${name}_codes = ${tensorOf(listing, name, codes, "int32")}`);
    writeZeroPoint(listing, name, quantized);
  }
  listing.add("");
}

function writeConvolution(listing: Listing, example: StaticExample) {
  if (example.saturatePairs && saturationMatters(listing.zp, example)) {
    throw new NoPyTorch(
      "Pairs saturate in this convolution. Whether they do in PyTorch depends on the CPU, and the order of the pairs is too long to write out.",
    );
  }
  const { stride, padding, dilation, groups } = fullGeometry(example.geometry);
  const [top, left, bottom, right] = padding;
  const call = [
    "padded",
    "(w_codes - w_z).double()",
    `stride=(${stride.join(", ")})`,
    `dilation=(${dilation.join(", ")})`,
    `groups=${groups}`,
  ];
  listing.add(
    "# Padding stands for a real zero. Doubles hold these sums exactly.",
    `padded = torch.nn.functional.pad((x_codes - x_z).double(), (${[left, right, top, bottom].join(", ")}))`,
    `acc = torch.nn.functional.conv2d${enclose("(", call, ")", PYTHON.indent)}.long().movedim(1, -1)`,
  );
}

function saturationMatters(zp: Zeropoint, example: StaticExample): boolean {
  const { output, bias, relu, geometry, rule } = example;
  const input = example.input.quantized;
  const weight = example.weight.quantized;
  const exact = zp.conv2d({ weight, input, output, bias, relu, ...geometry, ...rule });
  const { codes } = withHandle(exact, () => exact.run(input));
  return codes.some((code, flat) => code !== example.result[flat]);
}
