/** The digit classifier that tests/frameworks/digits/train.py wrote, and the digits that it never saw. */

import type { FloatLayer, QuantizedNetwork, Tensor, Zeropoint } from "zeropoint";
import file from "./digits.json";

/** A digit is this many pixels high and wide. */
export const SIDE = 8;
/** A pixel counts the inked dots in a block of 4 × 4. */
export const FULL_PIXEL = 16;
export const WIDTHS = [8, 7, 6, 5, 4, 3, 2];

/** The PyTorch engine whose arithmetic is followed. Its result does not depend on the CPU. */
const ENGINE = "qnnpack";
const RADIX = FULL_PIXEL + 1;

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

/** A digit is written with one letter for each pixel, in the data file and in links alike. */
export function pixelsOf(digit: string): number[] {
  return Array.from(digit, (letter) => parseInt(letter, RADIX));
}

export function digitOf(pixels: readonly number[]): string {
  return pixels.map((pixel) => pixel.toString(RADIX)).join("");
}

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
