/** A handwritten digit as pixels, and as text. */

/** A digit is this many pixels high and wide. */
export const SIDE = 8;
/** A pixel counts the inked dots in a block of 4 × 4. */
export const FULL_PIXEL = 16;
const RADIX = FULL_PIXEL + 1;

/** A digit is written with one letter for each pixel, in the data file and in links alike. */
export function pixelsOf(digit: string): number[] {
  return Array.from(digit, (letter) => parseInt(letter, RADIX));
}

export function digitOf(pixels: readonly number[]): string {
  return pixels.map((pixel) => pixel.toString(RADIX)).join("");
}
