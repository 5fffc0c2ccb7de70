/** The Faults view's classifier and digits, and what PyTorch made of them. */

import { readFileSync } from "node:fs";

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
const file = read("../../web/src/views/faults/digits.json");

export const numbersIn = (text) => Array.from(text, (letter) => parseInt(letter, 17));

const batchOf = (digits) => ({
  shape: [digits.length, 64],
  values: Float32Array.from(numbersIn(digits.join("")), (pixel) => pixel / 16),
});

export const pytorch = read("../fixtures/pytorch_digits.json");
export const heldOut = { inputs: batchOf(file.heldOut), labels: numbersIn(file.labels) };

export function quantizeClassifier(zp, bits = 8) {
  return zp.quantizeNetwork(file.layers, {
    like: pytorch.engine,
    calibration: [batchOf(file.calibration)],
    weightBits: bits,
    activationBits: bits,
  });
}
