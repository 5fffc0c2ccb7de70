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
  const shortest = zp.formatNumber(value);
  const fits = (text: string) => text.replace("-", "").length <= longest;
  if (fits(shortest) || !Number.isFinite(value)) return typeset(shortest);
  const candidates = [4, 3, 2, 1].map((digits) => String(Number(value.toPrecision(digits))));
  const text = candidates.find(fits) ?? value.toExponential(Math.max(longest - 6, 0));
  return typeset(text.replace("e+", "e"));
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
