import type { GraphValue } from "zeropoint/models";
import { sequence } from "../../../drawing/shape";

/** For each dtype of input: what a pixel from 0 to 255 becomes, and the words for that. */
const PIXELS: Partial<Record<string, [(pixel: number) => number, string]>> = {
  uint8: [(pixel) => pixel, "codes from 0 to 255"],
  int8: [(pixel) => pixel - 128, "codes from −128 to 127"],
  float32: [(pixel) => pixel / 255, "values from 0 to 1"],
};

/** The axis of an input's channels, if it is one picture in grey or in colour. */
export function pictureAxis({ shape, dtype }: GraphValue, usual: number): number | undefined {
  return shape.length === 4 && shape[0] === 1 && dtype in PIXELS
    ? [usual, 1, 3].find((axis) => shape[axis] === 1 || shape[axis] === 3)
    : undefined;
}

/** A picture as the text of such an input. No file says how its pixels were meant, hence the name. */
export async function imageAsInput(file: File, { shape, dtype }: GraphValue, axis: number) {
  const [, height = 1, width = 1] = shape.filter((_, position) => position !== axis);
  const [convert = Number, meaning] = PIXELS[dtype] ?? [];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!context) throw new Error("this browser cannot draw it");
  // What is transparent counts as black.
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(await createImageBitmap(file), 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  const channels = shape[axis] ?? 1;
  function valueAt(row: number, column: number, channel: number): number {
    const [red = 0, green = 0, blue = 0] = data.subarray(4 * (row * width + column));
    const grey = Math.round((red + green + blue) / 3);
    return convert(channels === 3 ? ([red, green, blue][channel] ?? 0) : grey);
  }
  const [, outer = 1, middle = 1, inner = 1] = shape;
  const values = sequence(0, outer).map((i) =>
    sequence(0, middle).map((j) =>
      sequence(0, inner).map((k) => (axis === 3 ? valueAt(i, j, k) : valueAt(j, k, i))),
    ),
  );
  return {
    content: JSON.stringify([values]),
    name: `${file.name} (stretched to ${height} × ${width}, and taken as ${meaning}, which is a guess)`,
  };
}
