/** How numbers and tensors are written in Python. */

import type { Params, Tensor } from "zeropoint";
import { type Dialect, type ElementType, isInline, type Listing, withPoint } from "../Listing";

/** Thrown where PyTorch cannot give the page's numbers in a short program. */
export class NoPyTorch extends Error {}

export const PYTHON: Dialect = {
  comment: "#",
  indent: "    ",
  brackets: ["[", "]"],
  literal(digits, type) {
    if (type === "int32") return digits;
    if (Number.isFinite(Number(digits))) return withPoint(digits);
    return digits.replace("Infinity", "torch.inf").replace("NaN", "torch.nan");
  },
  readFile: (name, type, count) => `torch.from_file("${name}", size=${count}, dtype=torch.${type})`,
  printed: (_, value) => repr(value),
};

/** A double as Python prints it. */
function repr(value: number): string {
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace("inity", "");
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const positional = Math.abs(value) >= 1e-4 && Math.abs(value) < 1e16;
  return positional
    ? withPoint(String(value))
    : value.toExponential().replace(/([+-])(\d)$/, "$10$2");
}

export function tensorOf(listing: Listing, name: string, tensor: Tensor, type: ElementType) {
  const { shape, values } = tensor;
  const list = listing.list(name, values, type, shape.at(-1));
  const dtype = type === "float64" ? ", dtype=torch.float64" : "";
  const flat = isInline(values) ? `torch.tensor(${list}${dtype})` : list;
  return shape.length > 1 ? `${flat}.reshape(${shape.join(", ")})` : flat;
}

export function vectorOf(
  listing: Listing,
  name: string,
  values: ArrayLike<number>,
  type: ElementType,
) {
  return tensorOf(listing, name, { shape: [values.length], values }, type);
}

/** The arguments that PyTorch's quantized tensors are made with, less the dtype. */
export function gridOf(listing: Listing, name: string, params: Params, rank: number): string {
  const { scale, zeroPoint, axis } = params;
  if (axis === null) return `${listing.number(Number(scale), "float64")}, ${Number(zeroPoint)}`;
  listing.add(
    `${name}_scales = ${vectorOf(listing, `${name}_scale`, [scale].flat(), "float64")}`,
    `${name}_zero_points = ${vectorOf(listing, `${name}_zero_point`, [zeroPoint].flat(), "int32")}`,
  );
  return `${name}_scales, ${name}_zero_points, ${(axis + rank) % rank}`;
}

export function schemeOf({ axis }: Params): string {
  return axis === null ? "per_tensor" : "per_channel";
}

export function print(listing: Listing, tensor: string, values: ArrayLike<number>) {
  listing.print(values, `print(*${tensor}.flatten().tolist())`);
}
