/** Weights and flipped bits as links name them: `3[1,6]` and `3[1,6]:7`. */

import { flatIndex, indexOf } from "../../drawing/shape";
import { type WeightLayer, weightLayers } from "./classifier";

export interface Place {
  layer: WeightLayer;
  /** Row-major, within the layer's weights. */
  index: number;
}

export interface Flip extends Place {
  bit: number;
}

export function formatPlace({ layer, index }: Place): string {
  return `${layer.number}[${indexOf(layer.shape, index).join()}]`;
}

export function formatFlips(flips: readonly Flip[]): string {
  return flips.map((flip) => `${formatPlace(flip)}:${flip.bit}`).join(";");
}

export function describePlace({ layer, index }: Place): string {
  return `layer ${layer.number}, weight [${indexOf(layer.shape, index).join(", ")}]`;
}

export function parsePlace(text: string): Place {
  const match = /^(\d+)\[(\d+),(\d+)\]$/.exec(text.replace(/\s/g, ""));
  if (!match) throw new Error("Name a weight as layer[output,input], such as 3[1,6].");
  const [number, output = 0, input = 0] = match.slice(1).map(Number);
  const layer = weightLayers.find((candidate) => candidate.number === number);
  if (!layer) {
    throw new Error(`There is no layer ${number}: the layers are 1 to ${weightLayers.length}.`);
  }
  const [outputs = 0, inputs = 0] = layer.shape;
  if (output >= outputs || input >= inputs) {
    throw new Error(
      `Layer ${number} has no weight [${output}, ${input}]: its last is [${outputs - 1}, ${inputs - 1}].`,
    );
  }
  return { layer, index: flatIndex(layer.shape, [output, input]) };
}

export function parseFlips(text: string): Flip[] {
  const items = text.replace(/\s/g, "").split(";");
  return items
    .filter((item) => item !== "")
    .map((item) => {
      const [, place, bit] = /^(\d+\[\d+,\d+\]):(\d+)$/.exec(item) ?? [];
      if (place === undefined) {
        throw new Error(
          `“${item}” is not a flip. Write layer[output,input]:bit, such as 3[1,6]:7.`,
        );
      }
      return { ...parsePlace(place), bit: Number(bit) };
    });
}

export function isSamePlace(a: Place, b: Place): boolean {
  return a.layer === b.layer && a.index === b.index;
}

/** Flipping a bit a second time puts it back, and so takes it off the list. */
export function toggled(flips: readonly Flip[], flip: Flip): Flip[] {
  const at = flips.findIndex((other) => isSamePlace(other, flip) && other.bit === flip.bit);
  return at < 0 ? [...flips, flip] : flips.toSpliced(at, 1);
}
