/** The digit classifier that tests/frameworks/digits/train.py wrote, and the digits that it never saw. */

import type { FloatLayer, QuantizedNetwork, Tensor, Zeropoint } from "zeropoint";
import { FULL_PIXEL, pixelsOf, SIDE } from "../../components/pad/digit";
import file from "./digits.json";

export const WIDTHS = [8, 7, 6, 5, 4, 3, 2];

/** The PyTorch engine whose arithmetic is followed. Its result does not depend on the CPU. */
export const ENGINE = "qnnpack";

export const floatLayers = file.layers as FloatLayer[];

export interface WeightLayer {
  /** The page counts the layers with weights alone, from 1. */
  number: number;
  /** The library counts every layer, from 0. */
  position: number;
  shape: readonly number[];
}

export const weightLayers: WeightLayer[] = file.layers
  .flatMap(({ weight }, position) => (weight ? [{ position, shape: weight.shape }] : []))
  .map((layer, order) => ({ ...layer, number: order + 1 }));

export function layerAt(position: number): WeightLayer {
  const layer = weightLayers.find((candidate) => candidate.position === position);
  if (!layer) throw new Error(`The classifier has no weights at position ${position}.`);
  return layer;
}

export const lastLayer = layerAt(floatLayers.length - 1);

export function batchOf(digits: readonly string[]): Tensor<Float32Array> {
  return {
    shape: [digits.length, SIDE * SIDE],
    values: Float32Array.from(pixelsOf(digits.join("")), (pixel) => pixel / FULL_PIXEL),
  };
}

export const heldOutDigits: readonly string[] = file.heldOut;
export const heldOut = { inputs: batchOf(heldOutDigits), labels: Array.from(file.labels, Number) };

const calibration = [batchOf(file.calibration)];

/** The caller disposes of it. */
export function quantizeClassifier(
  zp: Zeropoint,
  weightBits: number,
  activationBits = weightBits,
): QuantizedNetwork {
  return zp.quantizeNetwork(floatLayers, { like: ENGINE, calibration, weightBits, activationBits });
}
