/** Brings every TensorLike into the one form that crosses into wasm in bulk. */

import type { Bindings } from "./bindings.js";
import type { DType, ParsedTensor, ReadOptions, ShapeOption, Tensor, TensorLike } from "./types.js";

/** Either module will do, since both have the parser. */
interface Reader {
  call: Pick<Bindings, "readTensor">;
}

// Deeper than any tensor; it stops an array that contains itself.
const MOST_AXES = 64;

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function shapeOfFirsts(nested: unknown): number[] {
  const shape: number[] = [];
  for (let level = nested; isList(level) && shape.length < MOST_AXES; level = level[0]) {
    shape.push(level.length);
  }
  return shape;
}

/** Returns false where `nested` is ragged or holds anything but numbers. */
function collect(nested: unknown, shape: number[], axis: number, values: number[]): boolean {
  if (axis === shape.length) {
    return typeof nested === "number" && values.push(nested) > 0;
  }
  return (
    isList(nested) &&
    nested.length === shape[axis] &&
    Array.from(nested).every((item) => collect(item, shape, axis + 1, values))
  );
}

function asText(nested: unknown, depth = 0): string {
  if (!isList(nested)) {
    return String(nested);
  }
  const items = depth < MOST_AXES ? Array.from(nested, (item) => asText(item, depth + 1)) : ["..."];
  return `[${items.join(", ")}]`;
}

export function readTensor(
  core: Reader,
  content: string | Uint8Array,
  options: ReadOptions = {},
): ParsedTensor {
  return core.call.readTensor(
    typeof content === "string" ? new TextEncoder().encode(content) : content,
    options,
  );
}

/** Throws at the first value that is missing. */
function checkValues(nested: unknown, index: number[] = []): void {
  if (isList(nested)) {
    if (index.length < MOST_AXES) {
      Array.from(nested).forEach((item, position) => checkValues(item, [...index, position]));
    }
  } else if (nested === null || nested === undefined) {
    const place = index.length > 0 ? `the value at [${index.join(", ")}]` : "the data";
    throw new Error(`${place} is ${String(nested)}, where a number is needed`);
  }
}

function flatten(core: Reader, input: unknown): Tensor {
  if (input instanceof BigInt64Array || input instanceof BigUint64Array) {
    throw new Error("the data holds BigInts where numbers are needed: map it with Number");
  }
  if (ArrayBuffer.isView(input) && "length" in input) {
    const values = input as unknown as ArrayLike<number>;
    return { shape: [values.length], values };
  }
  if (typeof input === "object" && input !== null && "shape" in input) {
    if (!("values" in input)) {
      throw new Error("got a quantized tensor where plain values are needed: dequantize it first");
    }
    return { shape: input.shape as number[], values: flatten(core, input.values).values };
  }
  const shape = shapeOfFirsts(input);
  const values: number[] = [];
  if (!collect(input, shape, 0, values)) {
    checkValues(input);
    // The core's parser has the words for what is wrong, so that they are the same everywhere.
    readTensor(core, asText(input));
    throw new Error("the data holds text where numbers are needed: read text with readTensor");
  }
  return { shape, values };
}

function fills({ values }: Tensor, shape: readonly number[] = []): boolean {
  return values.length === shape.reduce((count, length) => count * length, 1);
}

export function toTensor(core: Reader, input: TensorLike, options: ShapeOption = {}): Tensor {
  const tensor = flatten(core, input);
  const { shape } = options;
  // A quantized tensor may lend its parameters to other data, but its shape is its own.
  const isLent = "codes" in options && (tensor.shape.length > 1 || !fills(tensor, shape));
  if (shape === undefined || isLent) return tensor;
  if (tensor.shape.length > 1 && String(tensor.shape) !== String(shape)) {
    throw new Error(
      `the data has the shape [${tensor.shape.join(", ")}], but the options say [${String(shape).replaceAll(",", ", ")}]`,
    );
  }
  return { shape, values: tensor.values };
}

/** The dtype that an array's own type names. A Uint8Array is the default anyway. */
export function dtypeOf(codes: ArrayLike<number>): DType | undefined {
  if (codes instanceof Int8Array) return "int8";
  if (codes instanceof Uint16Array) return "uint16";
  if (codes instanceof Int16Array) return "int16";
  return codes instanceof Int32Array ? "int32" : undefined;
}
