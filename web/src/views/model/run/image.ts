import type { GraphValue } from "zeropoint/models";

/** For each dtype of input: what a pixel from 0 to 255 becomes, and the words for that. */
const PIXELS: Partial<Record<string, [(pixel: number) => number, string]>> = {
  uint8: [(pixel) => pixel, "codes from 0 to 255"],
  int8: [(pixel) => pixel - 128, "codes from −128 to 127"],
  float32: [(pixel) => pixel / 255, "values from 0 to 1"],
};

/** Whether an input is one picture, in grey or in colour. */
export function takesImage({ shape, dtype }: GraphValue): boolean {
  return shape.length === 4 && shape[0] === 1 && [1, 3].includes(shape[3] ?? 0) && dtype in PIXELS;
}

/** A picture as the text of such an input. No file says how its pixels were meant, hence the name. */
export async function imageAsInput(file: File, { shape, dtype }: GraphValue) {
  const [, height = 1, width = 1, channels] = shape;
  const [convert = Number, meaning] = PIXELS[dtype] ?? [];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!context) throw new Error("this browser cannot draw it");
  // What is transparent counts as black.
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(await createImageBitmap(file), 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  const values = Array.from({ length: width * height }, (_, pixel) => {
    const [red = 0, green = 0, blue = 0] = data.subarray(4 * pixel);
    return channels === 3 ? [red, green, blue] : [Math.round((red + green + blue) / 3)];
  })
    .flat()
    .map(convert);
  return {
    content: JSON.stringify(values),
    name: `${file.name} (stretched to ${height} × ${width}, and taken as ${meaning}, which is a guess)`,
  };
}
