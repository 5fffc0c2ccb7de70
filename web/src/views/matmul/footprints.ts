import type { ConvGeometry, OneOrMany } from "zeropoint";
import { flatIndex, indexOf, sizeOf } from "../../drawing/shape";
import type { Computed } from "./operation";

/** The cells of an operand that one output is made from. */
export interface Footprint {
  anchor: number;
  isLit(flat: number): boolean;
}

export function footprintsOf(
  { a, b, floatAnswer, example }: Computed,
  flat: number,
): Record<"a" | "b", Footprint> {
  const output = indexOf(floatAnswer.shape, flat);
  const [row = 0, column = 0] = output;
  if (example.kind === "conv2d") {
    const filterSize = sizeOf(b.real.shape.slice(1));
    return {
      a: windowOf(output, a.real.shape, b.real.shape, example.geometry),
      b: { anchor: column * filterSize, isLit: (cell) => Math.floor(cell / filterSize) === column },
    };
  }
  const [depth = 0, columns = 0] = b.real.shape;
  return {
    a: { anchor: row * depth, isLit: (cell) => Math.floor(cell / depth) === row },
    b: { anchor: column, isLit: (cell) => cell % columns === column },
  };
}

/** The input cells under the filter, for one output. */
function windowOf(
  [batch = 0, filter = 0, ...position]: readonly number[],
  inputShape: readonly number[],
  [filters = 1, channels = 1, ...kernel]: readonly number[],
  { stride = 1, padding = 0, dilation = 1, groups = 1 }: ConvGeometry,
): Footprint {
  const along = (option: OneOrMany, axis: number) =>
    typeof option === "number" ? option : (option[axis] ?? 0);
  const corner = position.map((index, axis) => index * along(stride, axis) - along(padding, axis));
  const group = Math.floor(filter / (filters / groups));
  return {
    anchor: flatIndex(inputShape, [
      batch,
      group * channels,
      ...corner.map((index) => Math.max(index, 0)),
    ]),
    isLit(cell) {
      const [cellBatch, channel = 0, ...pixel] = indexOf(inputShape, cell);
      const underTap = pixel.every((index, axis) => {
        const tap = (index - (corner[axis] ?? 0)) / along(dilation, axis);
        return Number.isInteger(tap) && tap >= 0 && tap < (kernel[axis] ?? 0);
      });
      return underTap && cellBatch === batch && Math.floor(channel / channels) === group;
    },
  };
}
