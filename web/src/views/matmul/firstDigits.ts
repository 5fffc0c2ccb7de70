/** Cuts a long fraction short. Rounding it could show 2.49999999 as a tie. */
export function firstDigits(text: string): string {
  return text.replace(/^(-?\d+\.\d{7})\d{4,}$/, "$1…");
}
