/** The channel or block that one element belongs to. */

import type { Params, QuantizedTensor } from "zeropoint";
import { flatIndex, indexOf, sizeOf } from "../../drawing/shape";

/** The parameters of one group, as if it were a tensor of its own. */
export function paramsOfGroup(tensor: QuantizedTensor, group: number): Params {
  const pick = (list: number | number[]) => (typeof list === "number" ? list : (list[group] ?? 0));
  const { dtype, floatZeroPoint, quantMin, quantMax, clampMin, clampMax } = tensor;
  return {
    ...{ dtype, floatZeroPoint, quantMin, quantMax, clampMin, clampMax },
    scale: pick(tensor.scale),
    zeroPoint: pick(tensor.zeroPoint),
    axis: null,
    blockSize: 0,
  };
}

/** The values that share a scale with the one at `flat`. */
export function valuesOfGroup(tensor: QuantizedTensor, values: Float32Array, flat: number) {
  const { shape, blockSize } = tensor;
  if (tensor.axis === null) return values;
  const axis = (tensor.axis + shape.length) % shape.length;
  const index = indexOf(shape, flat);
  const position = index[axis] ?? 0;
  const length = shape[axis] ?? 1;
  const stride = sizeOf(shape.slice(axis + 1));

  if (blockSize > 0) {
    const first = position - (position % blockSize);
    const start = flatIndex(shape, index.with(axis, first));
    const count = Math.min(blockSize, length - first);
    return Float32Array.from({ length: count }, (_, step) => values[start + step * stride] ?? 0);
  }
  return Float32Array.from({ length: values.length / length }, (_, step) => {
    const outer = Math.floor(step / stride);
    return values[(outer * length + position) * stride + (step % stride)] ?? 0;
  });
}

export function describeGroup({ axis, blockSize }: Params, group: number): string {
  if (axis === null) return "the whole tensor";
  return `${blockSize > 0 ? "block" : "channel"} ${group}`;
}
