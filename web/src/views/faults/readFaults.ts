/** From the link's parameters to what the core makes of them. No handle outlives a reading. */

import type { Accuracy, QuantizedNetwork, QuantizedTensor, Zeropoint } from "zeropoint";
import { withHandle } from "../../core";
import { sequence, sizeOf } from "../../drawing/shape";
import type { FieldReader } from "../../form/FieldReader";
import { SIDE } from "../../components/pad/digit";
import {
  batchOf,
  floatLayers,
  heldOut,
  heldOutDigits,
  lastLayer,
  quantizeClassifier,
  weightLayers,
  WIDTHS,
} from "./classifier";
import type { FaultsField } from "./fields";
import { type Flip, parseFlips, toggled } from "./flips";

type Reader = FieldReader<FaultsField>;

/** The same thing before any bit was flipped, and after. */
export interface BeforeAndAfter<Value> {
  sound: Value;
  faulty: Value;
}

export interface Setting {
  bits: number;
  flips: Flip[];
}

export interface NetworkState {
  /** One for each layer with weights. */
  weights: QuantizedTensor[];
  accuracy: Accuracy;
  predictions: Int32Array;
}

export interface Damage extends Setting, BeforeAndAfter<NetworkState> {}

export interface Pass {
  /** The input's codes, and then those that each layer with weights gives. */
  codes: QuantizedTensor[];
  prediction: number;
}

export interface Digit {
  pixels: string;
  /** Both are unset for a drawing. */
  index?: number;
  label?: number;
}

export interface Recognition extends BeforeAndAfter<Pass> {
  float: { scores: Float32Array; prediction: number };
}

export function wholeNumber(reader: Reader, name: FaultsField, least: number, most: number) {
  const number = reader.number(name);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  return reader.refuse(name, `This takes a whole number from ${least} to ${most}.`);
}

export function readBits(reader: Reader): number {
  return wholeNumber(reader, "bits", Math.min(...WIDTHS), Math.max(...WIDTHS));
}

export function readDigit(reader: Reader): Digit {
  if (reader.isBlank("drawing")) {
    const index = wholeNumber(reader, "digit", 0, heldOutDigits.length - 1);
    return { index, pixels: heldOutDigits[index] ?? "", label: heldOut.labels[index] };
  }
  const pixels = reader.text("drawing");
  if (pixels.length !== SIDE * SIDE || /[^0-9a-g]/.test(pixels)) {
    reader.refuse(
      "drawing",
      `The link’s drawing is damaged: it needs ${SIDE * SIDE} pixels, each 0 to 9 or a to g. Draw or pick a digit.`,
    );
  }
  return { pixels };
}

function applyFlip(network: QuantizedNetwork, { layer, index, bit }: Flip) {
  network.flipWeightBit(layer.position, index, bit);
}

function beforeAndAfter<Value>(
  zp: Zeropoint,
  { bits, flips }: Setting,
  look: (network: QuantizedNetwork) => Value,
): BeforeAndAfter<Value> {
  return withHandle(quantizeClassifier(zp, bits), (network) => {
    const sound = look(network);
    for (const flip of flips) applyFlip(network, flip);
    return { sound, faulty: flips.length > 0 ? look(network) : sound };
  });
}

export function readDamage(reader: Reader): Damage {
  const bits = readBits(reader);
  return reader.blame("flips", () => {
    const setting = { bits, flips: parseFlips(reader.text("flips")) };
    const states = beforeAndAfter(reader.zp, setting, (network) => ({
      weights: weightLayers.map(({ position }) => network.weight(position)),
      accuracy: network.accuracy(heldOut),
      predictions: network.predict(heldOut.inputs),
    }));
    return { ...setting, ...states };
  });
}

export function recognize(zp: Zeropoint, setting: Setting, digit: Digit): Recognition {
  const input = batchOf([digit.pixels]);
  const passes = beforeAndAfter(zp, setting, (network) => {
    const reports = network.compare(input);
    const outputs = reports.filter(({ kind }) => kind === "linear").map(({ output }) => output);
    return {
      codes: [network.quantizeInput(input), ...outputs],
      prediction: network.predict(input)[0] ?? 0,
      floatPrediction: network.predictFloat(input)[0] ?? 0,
    };
  });
  const scores = floatLayers.reduce((values, layer) => zp.runFloat(layer, values), input).values;
  return { ...passes, float: { scores, prediction: passes.sound.floatPrediction } };
}

/**
 * Tries the sign bit of every weight in the last layer, where a fault has nothing to soften it. The
 * worst for the held-out digits is chosen, of those that do most harm to a `drawing`.
 */
export function findHarmfulFlip(zp: Zeropoint, { bits, flips }: Setting, drawing?: string): Flip {
  return withHandle(quantizeClassifier(zp, bits), (network) => {
    const leadOnDrawing = drawing === undefined ? () => 0 : watchLead(network, drawing);
    for (const flip of flips) applyFlip(network, flip);
    const tried = sequence(0, sizeOf(lastLayer.shape))
      .map((index) => ({ layer: lastLayer, index, bit: bits - 1 }))
      .filter((flip) => toggled(flips, flip).length > flips.length)
      .map((flip) => {
        applyFlip(network, flip);
        const outcome = { flip, lead: leadOnDrawing(), correct: network.accuracy(heldOut).correct };
        applyFlip(network, flip);
        return outcome;
      });
    const [worst] = tried.sort((a, b) => a.lead - b.lead || a.correct - b.correct);
    return worst?.flip ?? { layer: lastLayer, index: 0, bit: bits - 1 };
  });
}

/** Tells by how many codes the network's present reading of a digit still leads; −1 once it is lost. */
function watchLead(network: QuantizedNetwork, pixels: string): () => number {
  const input = batchOf([pixels]);
  const [reading = 0] = network.predict(input);
  return () => {
    if (network.predict(input)[0] !== reading) return -1;
    const scores = Array.from(network.run(input).codes);
    return (scores[reading] ?? 0) - Math.max(...scores.toSpliced(reading, 1));
  };
}

/** The held-out digits that the sound network reads rightly and the faulty one does not. */
export function victimsOf({ sound, faulty }: BeforeAndAfter<{ predictions: Int32Array }>) {
  return heldOut.labels.flatMap((label, index) =>
    sound.predictions[index] === label && faulty.predictions[index] !== label ? [index] : [],
  );
}

/** A held-out digit on which the flips show: the present one, if it will do. */
export function witnessOf(zp: Zeropoint, setting: Setting, present: number): number {
  const victims = victimsOf(
    beforeAndAfter(zp, setting, (network) => ({ predictions: network.predict(heldOut.inputs) })),
  );
  return victims.includes(present) ? present : (victims[0] ?? present);
}
