import type { ErrorStatistics, QuantizedTensor } from "zeropoint";
import type { FieldReader } from "../../form/FieldReader";
import type { TensorField } from "./fields";
import type { Quantization } from "./readQuantization";

/** Codes changed by hand, by flat position. */
export type Edits = ReadonlyMap<number, number>;

/** The codes as they stand after any edits, and what they read back as. */
export interface Stored {
  source: Quantization;
  tensor: QuantizedTensor;
  edits: Edits;
  restored: Float32Array;
  errors: Float32Array;
  statistics: ErrorStatistics;
}

export function readStored(read: FieldReader<TensorField>, source: Quantization): Stored {
  const { zp } = read;
  const edits = readEdits(read);
  const tensor = edits.size > 0 ? copyOf(source.quantized) : source.quantized;
  for (const [flat, code] of edits) read.blame("edits", () => zp.setCode(tensor, flat, code));
  const restored = read.blame("like", () => zp.dequantize(tensor, source.rule));
  return {
    source,
    tensor,
    edits,
    restored,
    errors: zp.errorsOf(source.data.values, restored),
    statistics: zp.measureError(source.data.values, restored),
  };
}

export function copyOf(tensor: QuantizedTensor): QuantizedTensor {
  return { ...tensor, codes: tensor.codes.slice() };
}

export function formatEdits(edits: Edits): string {
  return edits.size > 0 ? JSON.stringify([...edits]) : "";
}

function readEdits(read: FieldReader<TensorField>): Edits {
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
