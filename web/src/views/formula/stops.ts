/** The values that dragging and the arrow keys stop at, so that the numbers stay short. */

import { clamp, roundStep, snap } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import type { Formula } from "./readFormula";

/** From 10 to 95, about evenly spaced on a logarithmic axis. */
const LEADING_DIGITS = sequence(10, 90).filter(
  (digits) => digits % (digits < 20 ? 1 : digits < 50 ? 2 : 5) === 0,
);

function scaleStops(firstExponent: number, decades: number): number[] {
  return sequence(firstExponent, decades).flatMap((exponent) =>
    LEADING_DIGITS.map((digits) => Number(`${digits}e${exponent}`)),
  );
}

/** The slider's scales, from 0.001 to 9.5. */
export const SCALE_STOPS = scaleStops(-4, 4);

/** The stop nearest to a scale of any size, or the one `further` stops from it. */
export function scaleStopNear(scale: number, further = 0): number {
  const stops = scaleStops(Math.floor(Math.log10(scale)) - 2, 3);
  const distances = stops.map((stop) => Math.abs(stop - scale));
  return stops[distances.indexOf(Math.min(...distances)) + further] ?? scale;
}

export function xStep({ scale }: Formula): number {
  return roundStep(scale / 50);
}

export function zeroPointStep({ options }: Formula): number {
  return options.floatZeroPoint ? 0.1 : 1;
}

/** A whole zero point must be a code. A float one may lie anywhere. */
export function zeroPointStopNear(formula: Formula, zeroPoint: number): number {
  const { floatZeroPoint, clampMin, clampMax } = formula.options;
  const stop = snap(zeroPoint, zeroPointStep(formula));
  return floatZeroPoint ? stop : clamp(stop, clampMin, clampMax);
}
