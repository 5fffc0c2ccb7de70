import type { Zeropoint } from "zeropoint";
import { clamp, linearScale } from "./scales";

/** What a number is, which decides its colour everywhere on the page. */
export type Kind = "real" | "integer" | "error";

/** How strongly a heat map tints a value, from 0 to 1. */
export type Shading = (value: number) => number;

/** Palest at the least value, so that floats and their codes make the same picture. */
export function shadeByValue(zp: Zeropoint, values: ArrayLike<number>): Shading {
  const { min, max } = zp.histogramOf(values, 1);
  const scale = linearScale({ low: min, high: max }, 0, 1);
  return (value) => clamp(scale(value), 0, 1) || 0;
}

export function shadeByMagnitude(greatest: number): Shading {
  return (value) => clamp(Math.abs(value) / greatest, 0, 1) || 0;
}
