/** Rearrangements between A × B, with B as K × N, and a Linear layer, whose weight is N × K. */

import type { QuantizedTensor, Tensor } from "zeropoint";

function transposeInto<Values extends Record<number, number>>(
  target: Values,
  { shape, values }: Tensor,
): Values {
  const [rows = 0, columns = 0] = shape;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      target[column * rows + row] = values[row * columns + column] ?? 0;
    }
  }
  return target;
}

export function toFloatWeight(b: Tensor): Tensor {
  return {
    shape: b.shape.toReversed(),
    values: transposeInto(new Float32Array(b.values.length), b),
  };
}

export function toWeight(b: QuantizedTensor): QuantizedTensor {
  const codes = transposeInto(b.codes.slice(), { shape: b.shape, values: b.codes });
  return { ...b, shape: b.shape.toReversed(), codes, axis: b.axis === null ? null : 0 };
}

export function rowOf(a: QuantizedTensor, row: number): QuantizedTensor {
  const depth = a.shape[1] ?? 0;
  return { ...a, shape: [1, depth], codes: a.codes.slice(row * depth, (row + 1) * depth) };
}

export function columnOf(b: QuantizedTensor, column: number): QuantizedTensor {
  const pick = (list: number | number[]) => (typeof list === "number" ? list : (list[column] ?? 0));
  const { codes } = rowOf(toWeight(b), column);
  return {
    ...b,
    shape: [codes.length, 1],
    codes,
    axis: null,
    scale: pick(b.scale),
    zeroPoint: pick(b.zeroPoint),
  };
}
