/** Quantizing in PyTorch: by its own operators where they follow the rule, and else written out. */

import type { QuantizedTensor, RuleInfo, RuleOptions, Tensor, Zeropoint } from "zeropoint";
import { ruleNamed } from "../../core";
import type { Listing } from "../Listing";
import { hasCustomRange } from "../options";
import { NoPyTorch, tensorOf } from "./python";

/** PyTorch converts x / s to int32 before it clamps, which can wrap. */
const SAFE_QUOTIENT = 2 ** 30;

/** Whether a rule converts single tensors as PyTorch's quantized tensors do. */
export function isNative(zp: Zeropoint, rule: RuleInfo): boolean {
  const conversions = ({ quantize, dequantize }: RuleInfo) =>
    JSON.stringify([quantize, dequantize]);
  return conversions(rule) === conversions(ruleNamed(zp, "pytorch"));
}

/** Why PyTorch's quantize_per_tensor or quantize_per_channel would give other codes, if it would. */
export function obstacleTo(
  zp: Zeropoint,
  data: Tensor,
  tensor: QuantizedTensor,
  rule: RuleOptions,
) {
  const info = ruleNamed(zp, rule.like);
  if (!isNative(zp, info)) return `PyTorch's quantized tensors do not compute like ${info.title}`;
  if (tensor.dtype !== "uint8" && tensor.dtype !== "int8") {
    return `PyTorch's quantized tensors are meant for 8 bits, not ${tensor.dtype}`;
  }
  if (tensor.blockSize > 0) return "PyTorch's quantized tensors have no blocks";
  if (tensor.floatZeroPoint) return "PyTorch takes a float zero point only in special cases";
  if (hasCustomRange(zp, tensor)) return "PyTorch's quantized tensors clamp to the whole type";
  if (!isTame(data, tensor)) return "PyTorch does not saturate reliably on NaN and huge values";
  return undefined;
}

export function isTame({ values }: Tensor, { scale }: QuantizedTensor): boolean {
  const least = [scale].flat().reduce((a, b) => Math.min(a, b));
  return (
    Number.isFinite(Math.fround(1 / least)) &&
    Array.prototype.every.call(values, (value: number) => Math.abs(value) / least < SAFE_QUOTIENT)
  );
}

/** Defines `NAME_s` and `NAME_z`, shaped to broadcast over the tensor. */
export function writeGrid(listing: Listing, name: string, tensor: QuantizedTensor) {
  const scales = spread(listing, `${name}_scale`, tensor, tensor.scale, "float64");
  listing.add(`${name}_s = ${scales}`);
  writeZeroPoint(listing, name, tensor);
}

export function writeZeroPoint(listing: Listing, name: string, tensor: QuantizedTensor) {
  const type = tensor.floatZeroPoint ? "float32" : "int32";
  listing.add(
    `${name}_z = ${spread(listing, `${name}_zero_point`, tensor, tensor.zeroPoint, type)}`,
  );
}

function spread(
  listing: Listing,
  name: string,
  { shape, axis, blockSize }: QuantizedTensor,
  list: number | number[],
  type: "float64" | "float32" | "int32",
): string {
  const values = [list].flat();
  if (axis === null) return tensorOf(listing, name, { shape: [1], values }, type);
  const along = (axis + shape.length) % shape.length;
  if (blockSize === 0) {
    const channels = shape.map((length, position) => (position === along ? length : 1));
    return tensorOf(listing, name, { shape: channels, values }, type);
  }
  const length = shape[along] ?? 0;
  const blocks = shape.with(along, Math.ceil(length / blockSize));
  const repeats = Math.min(blockSize, length);
  const perBlock = tensorOf(listing, name, { shape: blocks, values }, type);
  const trimmed = length % repeats === 0 ? "" : `.narrow(${along}, 0, ${length})`;
  return `${perBlock}.repeat_interleave(${repeats}, dim=${along})${trimmed}`;
}

/** Defines `NAME_codes` from the float tensor `NAME` and its grid. */
export function writeCodes(
  listing: Listing,
  name: string,
  data: Tensor,
  tensor: QuantizedTensor,
  rule: RuleOptions,
) {
  const { scaling, ties, order } = ruleNamed(listing.zp, rule.like).quantize;
  if (scaling === "inverted_thrice" || ties === "add_half" || order !== "after_rounding") {
    throw new NoPyTorch("This rule has not been written out in PyTorch.");
  }
  const tiesAway = ties === "away_from_zero";
  const scaled = {
    divide: `${name} / ${name}_s.float()`,
    reciprocal: `${name} * (1 / ${name}_s.float())`,
    double_reciprocal: `${name} * (1 / ${name}_s).float()`,
  }[scaling];
  const rounded = tiesAway ? roundAway("v.double()") : "torch.round(v)";
  const shifted = tensor.floatZeroPoint ? `torch.round(v + ${name}_z)` : `${rounded} + ${name}_z`;
  // float32 cannot hold the ends of int32.
  const widened = tensor.dtype === "int32" ? `(${shifted}).double()` : shifted;
  listing.add(
    `v = ${scaled}`,
    !isTame(data, tensor) && "v = torch.nan_to_num(v)  # NaN becomes the zero point",
    tiesAway && "# Ties go away from zero.",
    `${name}_codes = torch.clamp(${widened}, ${tensor.clampMin}, ${tensor.clampMax}).long()`,
  );
}

export function roundAway(doubles: string): string {
  return `torch.trunc(${doubles} + 0.5 * v.sign())`;
}

/** The real values that `NAME_codes` stand for. */
export function restoredOf(
  zp: Zeropoint,
  name: string,
  tensor: QuantizedTensor,
  rule: RuleOptions,
) {
  const { perTensor, perChannel, floatZeroPoint } = ruleNamed(zp, rule.like).dequantize;
  const byGroups = tensor.axis !== null && tensor.blockSize === 0 ? perChannel : perTensor;
  const inFloats = `(${name}_codes.float() - ${name}_z)`;
  const exactly = `(${name}_codes - ${name}_z).float() * ${name}_s.float()`;
  return {
    float32: `${inFloats} * ${name}_s.float()`,
    exact_difference: exactly,
    double_product: `(${inFloats}.double() * ${name}_s).float()`,
    // These two differ only for int32 codes, which no rule with float64 makes.
    float64: exactly,
  }[tensor.floatZeroPoint ? floatZeroPoint : byGroups];
}
