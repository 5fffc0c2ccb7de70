/** From values to pixels. Nothing here is shown as a result. */

export interface Interval {
  low: number;
  high: number;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function linearScale({ low, high }: Interval, from: number, to: number) {
  return (value: number) =>
    high > low ? from + ((value - low) / (high - low)) * (to - from) : (from + to) / 2;
}

export function widen({ low, high }: Interval, share: number): Interval {
  const margin = (high - low) * share;
  return { low: low - margin, high: high + margin };
}

/** The least of 1, 2 or 5 times a power of ten that is not below `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** The nearest multiple of `step`, without the noise of binary fractions. */
export function snap(value: number, step: number): number {
  return Number((Math.round(value / step) * step).toPrecision(12));
}

/** At most about `count` round values within the interval. */
export function roundTicks({ low, high }: Interval, count: number): number[] {
  const step = roundStep((high - low) / Math.max(count, 1));
  if (!Number.isFinite(step) || step <= 0) return [];
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, count + 1);
  return Array.from({ length }, (_, offset) => snap((first + offset) * step, step));
}

/** `count` evenly spaced values from one end to the other. */
export function samplesOf({ low, high }: Interval, count: number): number[] {
  return Array.from({ length: count }, (_, step) => low + ((high - low) * step) / (count - 1));
}
