/** Where things lie in the picture. Nothing here is shown as a result. */

import { clamp, type Interval, linearScale } from "../../drawing/scales";

export const MARGIN = 14;
export const REAL_Y = 50;
export const STEPS_Y = 134;
export const CODE_Y = 208;
export const TILE_HEIGHT = 30;
export const TILE_TOP = CODE_Y - TILE_HEIGHT / 2;
/** The line of labels below the codes. */
export const FOOT_Y = CODE_Y + 36;
export const HEIGHT = FOOT_Y + 16;
export const MOST_TILES = 64;

export interface Geometry {
  viewport: Interval;
  width: number;
  /** The width of one step of the scale. */
  pitch: number;
  toPixel(real: number): number;
  /** The same, but what lies beyond the picture is pinned to its edge. */
  place(real: number): number;
  inSight(pixel: number): boolean;
}

export function geometryOf(viewport: Interval, width: number, scale: number): Geometry {
  const toPixel = linearScale(viewport, MARGIN, width - MARGIN);
  return {
    viewport,
    width,
    pitch: toPixel(viewport.low + scale) - MARGIN || 0,
    toPixel,
    place: (real) => clamp(toPixel(real), MARGIN, width - MARGIN) || MARGIN,
    inSight: (pixel) => pixel > MARGIN - 4 && pixel < width - MARGIN + 4,
  };
}
