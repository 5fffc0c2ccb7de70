/** Which axis of a layer is which. It finds positions; every value comes from the core. */

import type { ModelLayer, WeightAxes } from "zeropoint/models";
import { flatIndex, indexOf } from "../../../drawing/shape";
import type { Ran } from "../worker/runs";

/** The axes of a convolution's weights. Depthwise ones have a single input channel on axis 0. */
const FILTER_AXES: Record<WeightAxes, { input: number; row: number; column: number }> = {
  outputs_first: { input: 1, row: 2, column: 3 },
  inputs_first: { input: 0, row: 2, column: 3 },
  channels_last: { input: 3, row: 1, column: 2 },
  depthwise: { input: 0, row: 1, column: 2 },
};

export function canRun({ form }: ModelLayer): boolean {
  return form !== "listed" && form !== "floating";
}

/** A dynamic convolution stops at its sums, as a layer that only accumulates does. */
export function endsInSums({ codes, output }: Ran): boolean {
  return !codes && output.values instanceof Int32Array;
}

export function titleOfOperator({ op, clamp }: ModelLayer): string {
  const name = op === "linear" ? "Linear" : op === "conv2d" ? "Conv2d" : op;
  if (!clamp || op === "relu" || ![clamp.min, clamp.max].some(Number.isFinite)) return name;
  if (clamp.min !== 0) return `${name}, clamped`;
  return `${name} + ReLU${Number.isFinite(clamp.max) ? clamp.max : ""}`;
}

/** The axis of the weights along which the output channels run. */
export function outputAxisOfWeights({ weightAxes }: ModelLayer): number {
  return { outputs_first: 0, channels_last: 0, inputs_first: 1, depthwise: 3 }[weightAxes];
}

/** The channel axis of a convolution's images; undefined for any other input or output. */
export function imageChannelAxis(layer: ModelLayer, shape: readonly number[]): number | undefined {
  if (layer.op !== "conv2d" || shape.length !== 4) return undefined;
  return layer.window.channelsLast ? 3 : 1;
}

export function channelAxis(layer: ModelLayer, shape: readonly number[]): number {
  const isFirst = layer.op === "conv2d" && !layer.window.channelsLast;
  return isFirst ? Math.max(shape.length - 3, 0) : shape.length - 1;
}

/** The input that a weight meets on its way to an output: a flat position, or the padding. */
export function inputMetBy(
  layer: ModelLayer,
  { input, output, geometry }: Ran,
  weightIndex: readonly number[],
  outputFlat: number,
): number | "padding" | undefined {
  if (!geometry) {
    const depth = input.shape.at(-1) ?? 1;
    const row = Math.floor(outputFlat / (output.shape.at(-1) ?? 1));
    const along = weightIndex[1 - outputAxisOfWeights(layer)] ?? 0;
    // TFLite flattens an input of any shape, which then has no such rows.
    const hasRows =
      input.values.length / depth === output.values.length / (output.shape.at(-1) ?? 1);
    return hasRows ? row * depth + along : undefined;
  }

  const axis = imageChannelAxis(layer, input.shape);
  if (axis === undefined || weightIndex.length !== 4) return undefined;
  const filter = FILTER_AXES[layer.weightAxes];
  const at = (list: readonly number[], position: number) => list[position] ?? 0;
  const index = indexOf(output.shape, outputFlat);
  const group = Math.floor(at(index, axis) / (at(output.shape, axis) / geometry.groups));
  index[axis] = group * (at(input.shape, axis) / geometry.groups) + at(weightIndex, filter.input);
  [filter.row, filter.column].forEach((tapAxis, direction) => {
    const along = direction + (axis === 1 ? 2 : 1);
    index[along] =
      at(index, along) * at(geometry.stride, direction) +
      at(weightIndex, tapAxis) * at(geometry.dilation, direction) -
      at(geometry.padding, direction);
  });
  const isInside = index.every((place, along) => place >= 0 && place < at(input.shape, along));
  return isInside ? flatIndex(input.shape, index) : "padding";
}
