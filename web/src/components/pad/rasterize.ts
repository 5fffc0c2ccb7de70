/**
 * Prepares a drawing as the data was prepared: fitted into 32 × 32 dots, which are then counted in
 * blocks of 4 × 4.
 */

import { clamp } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { SIDE } from "./digit";

export interface Point {
  x: number;
  y: number;
}

export type Stroke = readonly Point[];

const BLOCK = 4;
const DOTS = SIDE * BLOCK;
// The data's digits fill the height and about two thirds of the width, the pen's own included.
const PATH_HEIGHT = 27;
const WIDEST_PATH = 16;
// Each has about this many dots inked, so a short path such as a 1 gets a broad pen.
const INKED_DOTS = 310;
const BROADEST_PEN_RADIUS = 4.5;

function extentOf(values: number[]) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return { middle: (low + high) / 2, length: high - low };
}

function fitted(strokes: readonly Stroke[]): Stroke[] {
  const across = extentOf(strokes.flat().map(({ x }) => x));
  const down = extentOf(strokes.flat().map(({ y }) => y));
  // A dash is not blown up to the full height, and a dot has no size to go by.
  const scale = PATH_HEIGHT / (Math.max(down.length, across.length / 2) || 1);
  const scaleAcross = Math.min(scale, WIDEST_PATH / across.length);
  return strokes.map((stroke) =>
    stroke.map(({ x, y }) => ({
      x: DOTS / 2 + (x - across.middle) * scaleAcross,
      y: DOTS / 2 + (y - down.middle) * scale,
    })),
  );
}

function squaredDistance(dot: Point, from: Point, to: Point): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((dot.x - from.x) * dx + (dot.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = clamp(along, 0, 1);
  return (from.x + share * dx - dot.x) ** 2 + (from.y + share * dy - dot.y) ** 2;
}

function distanceToPath(dot: Point, strokes: readonly Stroke[]): number {
  let least = Infinity;
  for (const stroke of strokes) {
    stroke.forEach((to, order) => {
      least = Math.min(least, squaredDistance(dot, stroke[order - 1] ?? to, to));
    });
  }
  return Math.sqrt(least);
}

/** The 8 × 8 pixels, each from 0 to 16. The strokes may be in any unit. */
export function rasterize(strokes: readonly Stroke[]): number[] {
  const pixels = new Array<number>(SIDE * SIDE).fill(0);
  if (strokes.length === 0) return pixels;
  const path = fitted(strokes);
  const dots = sequence(0, DOTS * DOTS).map((flat) => {
    const [row, column] = [Math.floor(flat / DOTS), flat % DOTS];
    return {
      pixel: Math.floor(row / BLOCK) * SIDE + Math.floor(column / BLOCK),
      distance: distanceToPath({ x: column + 0.5, y: row + 0.5 }, path),
    };
  });
  const nearest = dots.sort((a, b) => a.distance - b.distance).slice(0, INKED_DOTS);
  for (const { pixel, distance } of nearest) {
    if (distance <= BROADEST_PEN_RADIUS) pixels[pixel] = (pixels[pixel] ?? 0) + 1;
  }
  return pixels;
}
