import type { NativeTrace } from "./bindings.js";
import type { Trace } from "./types.js";

function rowsOf<Row>(
  table: ArrayLike<number>,
  width: number,
  name: (at: (i: number) => number) => Row,
): Row[] {
  return Array.from({ length: table.length / width }, (_, row) =>
    name((i) => table[row * width + i] ?? 0),
  );
}

/** Names the columns of the tables that a trace crosses in. */
export function toTrace({ terms, pairs, steps }: NativeTrace): Trace {
  return {
    terms: rowsOf(terms, 4, (at) => ({
      input: at(0),
      weight: at(1),
      product: at(2),
      runningSum: at(3),
    })),
    pairs: rowsOf(pairs, 3, (at) => ({ first: at(0), exact: at(1), kept: at(2) })),
    steps,
  };
}
