/** Something to run until the user gives an input. */

import type { Tensor } from "zeropoint";
import type { Graph, GraphValue } from "zeropoint/models";
import { sizeOf } from "../../../drawing/shape";

/** Common sides of images, to try where the file leaves them open. */
const SIDES = [224, 32, 28, 8, 16, 64, 96];
const SEQUENCE_LENGTH = 16;
const MOST_ELEMENTS = 1 << 24;

export function inputsOf(graph: Graph): GraphValue[] {
  return graph.inputs.flatMap((input) => graph.values.filter(({ name }) => name === input));
}

/** Wide integers are indices or masks, for which only 0 and 1 are sure to be valid. */
function stripeAt(flat: number, dtype: string): number {
  if (dtype === "int32" || dtype === "int64") return 1 - (flat % 2);
  return ((flat * 7) % 101) / (dtype === "float32" ? 100 : 1);
}

function shapeFor({ shape, freeAxes, hasAnyShape }: GraphValue, side: number): number[] {
  // With nothing known, it is most often a colour image.
  if (hasAnyShape && shape.length === 0) return [1, 3, side, side];
  const free = shape.length > 2 ? side : SEQUENCE_LENGTH;
  return shape.map((length, axis) => (axis > 0 && freeAxes.includes(axis) ? free : length));
}

function stripes(input: GraphValue, side: number): Tensor {
  const { name, dtype } = input;
  const shape = shapeFor(input, side);
  const length = sizeOf(shape);
  if (length > MOST_ELEMENTS)
    throw new Error(`${name} is too large for an example. Give an input.`);
  return { shape, values: Float64Array.from({ length }, (_, flat) => stripeAt(flat, dtype)) };
}

/** What `run` gives for the first example whose shape it takes. */
export function onExample<Result>(graph: Graph, run: (inputs: Tensor[]) => Result): Result {
  const inputs = inputsOf(graph);
  const isOpen = inputs.some(({ hasAnyShape, freeAxes }) => hasAnyShape || freeAxes.some(Boolean));
  let refusal: unknown;
  for (const side of SIDES) {
    try {
      return run(inputs.map((input) => stripes(input, side)));
    } catch (error) {
      if (!isOpen) throw error;
      refusal ??= error;
    }
  }
  const reason = refusal instanceof Error ? refusal.message : "";
  throw new Error(
    `The file leaves the input’s shape open, and no example ran (${reason}). Give an input.`,
  );
}
