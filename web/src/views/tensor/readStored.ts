import type { ErrorStatistics, QuantizedTensor, RuleOptions, Tensor, Zeropoint } from "zeropoint";
import { layoutOf, type Sketch, sketchOf } from "../../components/Overview";
import type { TensorExample } from "../../copy/example";
import type { FieldReader } from "../../form/FieldReader";
import { advance, remembered } from "../../work/jobs";
import type { TensorField } from "./fields";
import { readQuantization } from "./readQuantization";

/** Codes changed by hand, by flat position. */
export type Edits = ReadonlyMap<number, number>;

/** What a heat map needs. */
export interface Picture {
  shape: readonly number[];
  values: ArrayLike<number>;
  sketch: Sketch;
}

export interface Loss {
  errors: Picture;
  statistics: ErrorStatistics;
}

/** The codes as they stand after any edits, and what they lose. */
export interface Stored extends TensorExample, Loss {
  reals: Picture;
  codes: Picture;
}

export const readStored = remembered((read: FieldReader<TensorField>): Stored => {
  const { zp } = read;
  const { data, rule, choice, quantized } = readQuantization(read);
  advance(0.5);
  const edits = readEdits(read);
  const tensor = edits.size > 0 ? { ...quantized, codes: quantized.codes.slice() } : quantized;
  for (const [flat, code] of edits) read.blame("edits", () => zp.setCode(tensor, flat, code));
  const loss = read.blame("like", () => measureLoss(zp, data, tensor, rule));
  advance(0.85);
  return {
    kind: "tensor",
    ...{ data, rule, choice, tensor, edits, ...loss },
    reals: pictureOf(data.shape, data.values),
    codes: pictureOf(data.shape, tensor.codes),
  };
});

export function measureLoss(
  zp: Zeropoint,
  data: Tensor,
  tensor: QuantizedTensor,
  rule: RuleOptions,
): Loss {
  const restored = zp.dequantize(tensor, rule);
  return {
    errors: pictureOf(data.shape, zp.errorsOf(data.values, restored)),
    statistics: zp.measureError(data.values, restored),
  };
}

export function pictureOf(shape: readonly number[], values: ArrayLike<number>): Picture {
  const { rows, columns } = layoutOf(shape);
  return { shape, values, sketch: sketchOf(values, rows, columns) };
}

export function formatEdits(edits: Edits): string {
  return edits.size > 0 ? JSON.stringify([...edits]) : "";
}

export function readEdits(read: FieldReader<TensorField>): Edits {
  const numbers = read.list("edits") ?? [];
  if (numbers.length % 2 !== 0) {
    read.refuse("edits", "Edits are pairs of a position and a code, such as [[3, 7]].");
  }
  const edits = new Map<number, number>();
  for (let first = 0; first < numbers.length; first += 2) {
    edits.set(numbers[first] ?? 0, numbers[first + 1] ?? 0);
  }
  return edits;
}
