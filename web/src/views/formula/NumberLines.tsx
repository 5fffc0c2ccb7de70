import { useEffect, useState } from "preact/hooks";
import { useDrawing } from "../../drawing/hooks";
import { clamp, linearScale, snap } from "../../drawing/scales";
import { Axes } from "./Axes";
import {
  type Geometry,
  geometryOf,
  HEIGHT,
  MARGIN,
  MOST_TILES,
  REAL_Y,
  STEPS_Y,
  TILE_TOP,
} from "./geometry";
import { type Draggable, NumberHandle, ScaleHandle, ZeroPointHandle } from "./Handles";
import { Journey } from "./Journey";
import type { Formula } from "./readFormula";
import { scaleStopNear, xStep, zeroPointStopNear } from "./stops";
import { useViewport } from "./viewport";

const PIXELS_PER_STEP = 52;

interface NumberLinesProps {
  formula: Formula;
  activeId: string | undefined;
  /** The ball falls again whenever this changes. */
  fall: number;
  onMove(name: Draggable, value: number): void;
  /** Says when a handle is taken, and when it is let go. */
  onHold(held: boolean): void;
}

/** How things stood when a handle was taken. */
interface Grab {
  name: Draggable;
  pixel: number;
  formula: Formula;
  geometry: Geometry;
}

/** The real line above the integer grid, with x falling onto its code. x, s and z can be dragged. */
export function NumberLines({ formula, activeId, fall, onMove, onHold }: NumberLinesProps) {
  const { ref, width, zoom, frame } = useDrawing();
  const [grab, setGrab] = useState<Grab>();
  useEffect(() => onHold(grab !== undefined), [grab]);
  const steps = clamp(Math.round(width / PIXELS_PER_STEP), 8, 14);
  const geometry = geometryOf(useViewport(formula, steps, !!grab), width, formula.scale);
  const numberX = geometry.place(Number.isNaN(formula.x) ? formula.restored : formula.x);
  const zeroX = clamp(geometry.toPixel(0), 0, width) || 0;
  const yardstickX = yardstickStart(grab?.name === "scale" ? grab : { formula, geometry });

  const pixelOf = (event: PointerEvent) =>
    (event.clientX - (ref.current?.getBoundingClientRect().left ?? 0)) / zoom;

  function take(event: PointerEvent) {
    const handle = (event.target as Element).closest<SVGElement>("[data-handle]");
    if (!handle || event.button !== 0) return;
    const name = handle.dataset.handle as Draggable;
    const taken = { name, pixel: pixelOf(event), formula, geometry };
    ref.current?.setPointerCapture(event.pointerId);
    setGrab(taken);
    // A click on the line sends x there. A finger may only be starting to scroll.
    if (handle.matches(".track") && event.pointerType !== "touch") follow(taken, event);
  }

  function follow(held: Grab, event: PointerEvent) {
    onMove(held.name, valueAt(held, clamp(pixelOf(event), MARGIN + 1, width - MARGIN - 1)));
  }

  const shared = { formula, geometry, onMove };
  return (
    <div
      ref={ref}
      class={grab ? "number-lines held" : "number-lines"}
      onPointerDown={take}
      onPointerMove={(event) => grab && follow(grab, event)}
      onLostPointerCapture={(event) => event.target === ref.current && setGrab(undefined)}
    >
      <svg {...frame(HEIGHT)} role="group" aria-label="The real line above the integer grid">
        {geometry.inSight(zeroX) && (
          <path
            class={activeId === "shift" ? "plumb-line lit" : "plumb-line"}
            d={`M${zeroX} ${REAL_Y + 28}V${STEPS_Y - 6}m0 34V${TILE_TOP}`}
          />
        )}
        <Axes formula={formula} geometry={geometry} />
        <rect class="track" data-handle="x" width={width} height={REAL_Y + 28} />
        <Journey key={fall} {...{ formula, geometry, activeId }} startX={numberX} />
        <NumberHandle {...shared} at={numberX} />
        <ScaleHandle {...shared} at={yardstickX} />
        <ZeroPointHandle {...shared} at={zeroX} />
      </svg>
    </div>
  );
}

/** The first step from zero, or where that is out of sight, one near the left edge. */
function yardstickStart({ formula: { scale }, geometry }: Pick<Grab, "formula" | "geometry">) {
  const { viewport, pitch, toPixel, place, inSight } = geometry;
  if (inSight(toPixel(0) - 10) && inSight(toPixel(0) + pitch + 10)) return toPixel(0);
  return place(Math.ceil(viewport.low / scale + 0.5) * scale);
}

function valueAt({ name, pixel: start, formula, geometry }: Grab, pixel: number): number {
  const { viewport, width, pitch } = geometry;
  if (name === "x") {
    const toReal = linearScale({ low: MARGIN, high: width - MARGIN }, viewport.low, viewport.high);
    return snap(toReal(pixel), xStep(formula));
  }
  const stepsMoved = pitch > 0 ? (pixel - start) / pitch : 0;
  if (name === "zero_point") return zeroPointStopNear(formula, formula.zeroPoint + stepsMoved);
  const narrowest = Math.min(width / (MOST_TILES - 8) / pitch, 1);
  return scaleStopNear(formula.scale * Math.max(1 + stepsMoved, narrowest));
}
