/** The data of a network's accuracy, and of fault campaigns. */

import type { TensorLike } from "./types.js";

/** A batch of inputs along the first axis, and the right class of each, counted from 0. */
export interface LabelledInputs {
  inputs: TensorLike;
  labels: ArrayLike<number>;
}

export interface Accuracy {
  correct: number;
  total: number;
  /** From 0 to 1. */
  fraction: number;
}

export interface CampaignOptions {
  /** From 0, the default, to 2^32 − 1. The same seed picks the same weights everywhere. */
  seed?: number;
  /**
   * The weights to try for each layer and bit position, none of them twice; 100 by default. A layer
   * with no more weights than this has all of them tried.
   */
  trials?: number;
  /** Is told, from 0 to 1, after each trial. An exception from it ends the campaign. */
  onProgress?: (fraction: number) => void;
}

/** One flipped bit, with every other as it was. */
export interface FaultTrial {
  /** A position in the network, and a row-major one within that layer's weights. */
  layer: number;
  index: number;
  bit: number;
  oldCode: number;
  newCode: number;
  accuracy: Accuracy;
  /** The predictions that differ from those without the fault, for better or worse. */
  changed: number;
}

/** The trials of one bit position in one layer. */
export interface FaultSummary {
  layer: number;
  bit: number;
  trials: number;
  /** Whether every weight of the layer was tried. */
  exhaustive: boolean;
  meanAccuracy: number;
  worstAccuracy: number;
  /** The first weight tried that gave the worst accuracy. */
  worstIndex: number;
}

export interface FaultCampaign {
  /** The network's accuracy as it was given. */
  baseline: Accuracy;
  /** Both are ordered by layer, then by bit. */
  trials: FaultTrial[];
  summaries: FaultSummary[];
}
