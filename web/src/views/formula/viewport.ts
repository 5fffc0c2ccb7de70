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
 * Keeps the picture still for as long as it can, and always while a handle is `held`. So x moves
 * along the line, s stretches the grid, and z slides the real line over the codes.
 */
export function useViewport(formula: Formula, steps: number, held: boolean): Interval {
  const kept = useRef<{ viewport: Interval; steps: number; formula: Formula } | null>(null);
  const carried =
    kept.current?.steps === steps &&
    carryOver(kept.current.viewport, kept.current.formula, formula);
  const suits = carried && (held || stillSuits(carried, formula, steps));
  kept.current = { viewport: suits ? carried : fitViewport(formula, steps), steps, formula };
  return kept.current.viewport;
}

/** Where several numbers change at once it is another example, and nothing carries over. */
function carryOver({ low, high }: Interval, before: Formula, now: Formula): Interval | undefined {
  const numbers = ["x", "scale", "zeroPoint"] as const;
  if (numbers.filter((name) => !Object.is(before[name], now[name])).length > 1) return undefined;
  const slide = (now.zeroPoint - before.zeroPoint) * now.scale;
  return { low: low - slide, high: high - slide };
}

function stillSuits({ low, high }: Interval, { x, restored, scale }: Formula, steps: number) {
  const crowding = (high - low) / scale / steps;
  const inSight = (value: number) => value >= low && value <= high;
  return crowding > 0.4 && crowding < 2 && inSight(x) && inSight(restored);
}
