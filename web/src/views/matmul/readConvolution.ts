import type { ConvGeometry, OneOrMany, RuleOptions } from "zeropoint";
import { flatIndex, indexOf, sizeOf } from "../../drawing/shape";
import type { Footprint, Operation } from "./operation";
import { readFloatAnswer, readStaticLayer } from "./readLayer";
import { type Reader, readInput, readWeights, withRank } from "./readOperands";

/** A Conv2d of [batch, channels, height, width] with [out, channels / groups, height, width]. */
export function readConvolution(
  read: Reader,
  rule: RuleOptions,
  saturatePairs: boolean,
): Operation {
  const a = readInput(read, withRank(read.tensor("a"), 4), rule);
  const b = readWeights(read, withRank(read.tensor("b"), 4), 0, rule);
  const geometry = readGeometry(read);
  const floats = readFloatAnswer(read, { kind: "conv2d", weight: b.real, ...geometry }, a.real);
  const { floatAnswer } = floats;

  return {
    names: { a: "Input", b: "Weight", sign: "∗" },
    ...{ a, b, rule, saturatePairs, floatAnswer },
    ...readStaticLayer(read, {
      ...floats,
      ...{ rule, saturatePairs, input: a.quantized, weight: b.quantized },
      build: (options) => read.zp.conv2d({ ...options, ...geometry }),
    }),
    footprints(flat) {
      const output = indexOf(floatAnswer.shape, flat);
      const filterSize = sizeOf(b.real.shape.slice(1));
      const filter = output[1] ?? 0;
      return {
        a: windowOf(output, a.real.shape, b.real.shape, geometry),
        b: {
          anchor: filter * filterSize,
          isLit: (cell) => Math.floor(cell / filterSize) === filter,
        },
      };
    },
  };
}

function readGeometry(read: Reader): ConvGeometry {
  const geometry = {
    stride: read.oneOrMany("stride"),
    padding: read.oneOrMany("padding"),
    dilation: read.oneOrMany("dilation"),
    groups: read.optionalNumber("groups"),
  };
  // A one-pixel image suits any valid value, so a refusal here is the value's own fault.
  const pixel = withRank({ shape: [], values: [0] }, 4);
  for (const name of ["stride", "padding", "dilation"] as const) {
    read.blame(name, () =>
      read.zp.runFloat({ kind: "conv2d", weight: pixel, [name]: geometry[name] }, pixel),
    );
  }
  return geometry;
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
