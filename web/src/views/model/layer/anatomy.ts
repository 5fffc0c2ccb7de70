/** Which axis of a layer is which. */

import type { ModelLayer } from "zeropoint/models";
import type { Ran } from "../worker/runs";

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
