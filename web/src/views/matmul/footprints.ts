import { indexOf, sizeOf } from "../../drawing/shape";
import type { Traced } from "./jobs";
import type { Computed } from "./operation";

/** The cells of an operand that one output is made from. */
export interface Footprint {
  anchor: number;
  isLit(flat: number): boolean;
}

export function footprintsOf(
  { b, floatAnswer, example }: Computed,
  { inputPositions, flat }: Traced,
): Record<"a" | "b", Footprint> {
  const inputs = new Set(inputPositions);
  const a = {
    anchor: inputPositions.find((position) => position !== null) ?? 0,
    isLit: (cell: number) => inputs.has(cell),
  };
  const channel = indexOf(floatAnswer.shape, flat)[1] ?? 0;
  if (example.kind === "conv2d") {
    const size = sizeOf(b.real.shape.slice(1));
    return {
      a,
      b: { anchor: channel * size, isLit: (cell) => Math.floor(cell / size) === channel },
    };
  }
  const columns = b.real.shape[1] ?? 0;
  return { a, b: { anchor: channel, isLit: (cell) => cell % columns === channel } };
}
