/** How many rows of a grid are written out, and so how far a page key goes. */
export const MOST_ROWS = 8;

/** Where each key takes the selection. */
export const MOVES: Partial<Record<string, { down: number; right: number }>> = {
  ArrowUp: { down: -1, right: 0 },
  ArrowDown: { down: 1, right: 0 },
  ArrowLeft: { down: 0, right: -1 },
  ArrowRight: { down: 0, right: 1 },
  PageUp: { down: -MOST_ROWS, right: 0 },
  PageDown: { down: MOST_ROWS, right: 0 },
  Home: { down: 0, right: -Infinity },
  End: { down: 0, right: Infinity },
  Enter: { down: 0, right: 0 },
};
