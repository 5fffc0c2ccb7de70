import type { Zeropoint } from "zeropoint";

/** Swaps a leading hyphen for a true minus sign. */
export function typeset(text: string): string {
  return text.replace(/^-/, "−");
}

/** The same for every negative number in a sentence. */
export function typesetProse(text: string): string {
  return text.replace(/(?<=^|[\s([])-(?=\d|inf)/g, "−");
}

/** A float cut to fit a cell or a label. Its full digits are always shown somewhere near. */
export function abbreviate(zp: Zeropoint, value: number, longest = 6): string {
  const fits = (text: string) => text.replace("-", "").length <= longest;
  const whole = String(Math.round(value));
  // A float32 would move a large zero point.
  if (Math.abs(value) > 2 ** 24 && fits(whole)) return typeset(whole);
  const shortest = zp.formatNumber(value);
  if (fits(shortest) || !Number.isFinite(value)) return typeset(shortest);
  const candidates = [4, 3, 2, 1].map((digits) => String(Number(value.toPrecision(digits))));
  // Zeros that stand in for digits would read as exact.
  if (Math.abs(value) >= 1e4) candidates.unshift(whole);
  const text = candidates.find(fits) ?? value.toExponential(Math.max(longest - 6, 0));
  return typeset(text.replace("e+", "e"));
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function decibels(ratio: number | null): string {
  if (ratio === null) return "–";
  return Number.isFinite(ratio) ? `${ratio.toFixed(1)} dB` : ratio > 0 ? "no error" : "no signal";
}
