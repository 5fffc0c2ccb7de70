/** Which stretch of the real line the close-up pictures show. */

import { useRef } from "preact/hooks";
import { clamp, type Interval } from "../../drawing/scales";
import type { Formula } from "./readFormula";

/** About `steps` grid steps that hold the code, and x and zero too where they are near enough. */
export function fitViewport({ x, restored, scale }: Formula, steps: number): Interval {
  const span = steps * scale;
  const anchor = Number.isFinite(restored) ? restored : 0;
  const near = span * 0.75;
  const points = [anchor, Number.isNaN(x) ? anchor : clamp(x, anchor - near, anchor + near)];
  if (points.every((point) => Math.abs(point) <= near)) points.push(0);
  const centre = (Math.min(...points) + Math.max(...points)) / 2;
  return { low: centre - span / 2, high: centre + span / 2 };
}

/**
 * Keeps the real line still for as long as it can, so that changing s visibly stretches the grid,
 * and x stays under the pointer while it is `held`.
 */
export function useViewport(formula: Formula, steps: number, held: boolean): Interval {
  const kept = useRef<{ viewport: Interval; steps: number } | null>(null);
  if (
    kept.current?.steps !== steps ||
    !(held || stillSuits(kept.current.viewport, formula, steps))
  ) {
    kept.current = { viewport: fitViewport(formula, steps), steps };
  }
  return kept.current.viewport;
}

function stillSuits({ low, high }: Interval, { x, restored, scale }: Formula, steps: number) {
  const crowding = (high - low) / scale / steps;
  const inSight = (value: number) => value >= low && value <= high;
  return crowding > 0.4 && crowding < 2 && inSight(x) && inSight(restored);
}
