/** A scale that is pasted with its zero point, as TFLite and Netron print them, fills both fields. */

import type { StatedParams, Zeropoint } from "zeropoint";
import { attempt } from "../core";

function statedIn(zp: Zeropoint, text: string): StatedParams | null {
  const read = attempt(() => zp.readStatedParams(text));
  return read.ok ? read.value : null;
}

/** "(0.5, 1)" is a scale with its zero point, or else two scales. "(0.5, 0)" can only be the first. */
export function isAmbiguousPair(zp: Zeropoint, text: string): boolean {
  return text.trim().startsWith("(") && (statedIn(zp, text)?.zeroPoint[0] ?? 0) > 0;
}

/** The texts for the field `name`, such as "a_scale", and for those of its kin. */
export function pastedParams(zp: Zeropoint, name: string, text: string): [string, string][] {
  const stated = name.endsWith("scale") ? statedIn(zp, text) : null;
  if (!stated) return [];
  const { scale, zeroPoint, dtype, axis } = stated;
  return Object.entries({ scale: scale.join(", "), zero_point: zeroPoint.join(", "), dtype, axis })
    .filter(([, value]) => value !== null)
    .map(([part, value]) => [name.replace(/scale$/, part), String(value)]);
}
