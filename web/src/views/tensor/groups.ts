/** The channel or block that one element belongs to. */

import type { Params, QuantizedTensor, Tensor } from "zeropoint";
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

/** The values that share the scale at position `group`. */
export function valuesOfGroup(
  { shape, axis: given, blockSize }: Pick<Params, "axis" | "blockSize"> & Pick<Tensor, "shape">,
  values: ArrayLike<number>,
  group: number,
): ArrayLike<number> {
  if (given === null) return values;
  const axis = (given + shape.length) % shape.length;
  const length = shape[axis] ?? 1;
  const stride = sizeOf(shape.slice(axis + 1));

  if (blockSize > 0) {
    const block = indexOf(shape.with(axis, Math.ceil(length / blockSize)), group);
    const first = (block[axis] ?? 0) * blockSize;
    const start = flatIndex(shape, block.with(axis, first));
    const count = Math.min(blockSize, length - first);
    return new Float32Array(count).map((_, step) => values[start + step * stride] ?? 0);
  }
  return new Float32Array(values.length / length).map((_, step) => {
    const outer = Math.floor(step / stride);
    return values[(outer * length + group) * stride + (step % stride)] ?? 0;
  });
}

/** At most `most` of the values, from all over. The same length gives the same positions. */
export function spreadSample(values: ArrayLike<number>, most: number): number[] {
  if (values.length <= most) return Array.from(values);
  // Even strides could keep to one column; multiples of the golden ratio do not.
  const stride = (Math.sqrt(5) - 1) / 2;
  return Array.from(
    { length: most },
    (_, pick) => values[Math.floor(((pick * stride) % 1) * values.length)] ?? 0,
  );
}

export function describeGroup({ axis, blockSize }: Params, group: number): string {
  if (axis === null) return "the whole tensor";
  return `${blockSize > 0 ? "block" : "channel"} ${group}`;
}
