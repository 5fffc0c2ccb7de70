import type { ComponentChildren } from "preact";
import { useCore } from "../../core";
import { clamp, snap } from "../../drawing/scales";
import { abbreviate, typeset } from "../../drawing/text";
import { FOOT_Y, type Geometry, REAL_Y, STEPS_Y, TILE_HEIGHT, TILE_TOP } from "./geometry";
import type { Formula } from "./readFormula";
import { scaleStopNear, xStep, zeroPointStep, zeroPointStopNear } from "./stops";

/** The numbers that can be dragged, by the names of their fields. */
export type Draggable = "x" | "scale" | "zero_point";

const NUDGES: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};

interface HandleProps {
  formula: Formula;
  geometry: Geometry;
  /** Where the handle is drawn. */
  at: number;
  onMove(name: Draggable, value: number): void;
}

export function NumberHandle({ formula, geometry, at, onMove }: HandleProps) {
  const text = typeset(useCore().formatNumber(formula.x));
  const { low, high } = geometry.viewport;
  const reach = (formula.x < low || formula.x > high ? 30 : 18) + text.length * 4.5;
  const from = Number.isFinite(formula.x) ? formula.x : formula.restored;
  const step = xStep(formula);
  return (
    <Slider
      name="x"
      label="Position on the real line"
      value={from}
      text={text}
      range={[low, high]}
      onNudge={(nudges) => onMove("x", snap(from + nudges * 5 * step, step))}
    >
      <text class="x-label" x={clamp(at, reach, geometry.width - reach)} y={REAL_Y - 21}>
        {formula.x < low && "← "}
        <tspan class="variable">x</tspan> = {text}
        {formula.x > high && " →"}
      </text>
      <circle class="halo" cx={at} cy={REAL_Y} r={15} />
      <circle class="knob" cx={at} cy={REAL_Y} r={8} />
    </Slider>
  );
}

/** A bar one step long, which starts at `at` and is stretched by its end. */
export function ScaleHandle({ formula: { scale }, geometry, at, onMove }: HandleProps) {
  const text = abbreviate(useCore(), scale, 8);
  const end = at + geometry.pitch;
  return (
    <Slider
      name="scale"
      label="Width of one step"
      value={scale}
      text={text}
      range={[0, geometry.viewport.high - geometry.viewport.low]}
      onNudge={(nudges) => onMove("scale", scaleStopNear(scale, nudges))}
    >
      <path class="yardstick" d={`M${at} ${STEPS_Y - 5}v10m0 -5H${end}`} />
      <text x={(at + end) / 2 - 4} y={STEPS_Y - 13}>
        <tspan class="variable">s</tspan> = {text}
      </text>
      <circle class="halo" cx={end} cy={STEPS_Y} r={12} />
      <circle class="grip" cx={end} cy={STEPS_Y} r={6.5} />
    </Slider>
  );
}

/** A tag that hangs from real zero, and points at the code which stands for it. */
export function ZeroPointHandle({ formula, geometry, at, onMove }: HandleProps) {
  const { zeroPoint, options } = formula;
  const text = abbreviate(useCore(), zeroPoint, 11);
  const half = 59 + text.length * 3.6;
  const centre = clamp(at, half + 3, geometry.width - half - 3);
  const nudge = (nudges: number) =>
    onMove("zero_point", zeroPointStopNear(formula, zeroPoint + nudges * zeroPointStep(formula)));
  return (
    <Slider
      name="zero_point"
      label="Code under real zero"
      value={zeroPoint}
      text={text}
      range={[options.clampMin, options.clampMax]}
      onNudge={nudge}
    >
      {geometry.inSight(at) && (
        <path class="pointer" d={`M${at} ${TILE_TOP + TILE_HEIGHT + 1}l6 9h-12z`} />
      )}
      <g transform={`translate(${centre} ${FOOT_Y})`}>
        <rect class="tag" x={-half} y={-12} width={2 * half} height={24} rx={12} />
        <path class="arrows" d={`M${13 - half} -4l-4 4 4 4M${half - 13} -4l4 4-4 4`} />
        <text y={4.5}>
          zero point <tspan class="variable">z</tspan> = {text}
        </text>
      </g>
    </Slider>
  );
}

interface SliderProps {
  name: Draggable;
  label: string;
  value: number;
  text: string;
  range: [low: number, high: number];
  onNudge(nudges: number): void;
  children: ComponentChildren;
}

function Slider({ name, label, value, text, range, onNudge, children }: SliderProps) {
  function onKeyDown(event: KeyboardEvent) {
    const nudges = NUDGES[event.key];
    if (nudges === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    onNudge(nudges);
  }
  // Assistive technology reads plain decimals, and the text gives the digits that these lose.
  const decimal = (number: number) => Number(clamp(number || 0, -1e20, 1e20).toFixed(6));
  return (
    <g
      class="handle"
      data-handle={name}
      role="slider"
      tabindex={0}
      aria-label={label}
      aria-valuemin={decimal(Math.min(range[0], value))}
      aria-valuemax={decimal(Math.max(range[1], value))}
      aria-valuenow={decimal(value)}
      aria-valuetext={text}
      onKeyDown={onKeyDown}
    >
      {children}
    </g>
  );
}
