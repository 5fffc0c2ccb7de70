import { useMemo } from "preact/hooks";
import { useCore } from "../../core";
import { clamp, roundTicks } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { abbreviate, typeset } from "../../drawing/text";
import {
  CODE_Y,
  type Geometry,
  MOST_TILES,
  REAL_Y,
  STEPS_Y,
  TILE_HEIGHT,
  TILE_TOP,
} from "./geometry";
import type { Formula } from "./readFormula";

const DIGIT_WIDTH = 8;
const NAME_WIDTH = 90;

interface AxesProps {
  formula: Formula;
  geometry: Geometry;
}

/** The three rulers: real numbers, the same measured in steps of s, and the codes. */
export function Axes(props: AxesProps) {
  const { viewport, width, place } = props.geometry;
  // The rulers' names make way for x and its path.
  const namesLeft = place(props.formula.x) > NAME_WIDTH;
  // Dragging x leaves these as they are.
  const rulers = useMemo(
    () => [<RealLine {...props} />, <StepRuler {...props} />],
    [viewport.low, viewport.high, width, props.formula.scale],
  );
  return (
    <g aria-hidden="true">
      {rulers}
      <Codes {...props} />
      <g
        transform={`translate(${namesLeft ? 0 : width} 0)`}
        text-anchor={namesLeft ? "start" : "end"}
      >
        <text class="ruler-name real" y={12}>
          real numbers
        </text>
        <text class="ruler-name" y={STEPS_Y - 32}>
          in steps of <tspan class="variable">s</tspan>
        </text>
        <text class="ruler-name integer" y={TILE_TOP - 8}>
          codes
        </text>
      </g>
    </g>
  );
}

function RealLine({ geometry: { viewport, width, toPixel } }: AxesProps) {
  const zp = useCore();
  return (
    <g>
      <line class="ruler real" x1={0} x2={width} y1={REAL_Y} y2={REAL_Y} />
      {roundTicks(viewport, Math.floor(width / 64)).map((tick) => (
        <g transform={`translate(${toPixel(tick)} ${REAL_Y})`}>
          <line class="tick real" y1={-4} y2={4} />
          <text class="tick-label" y={22}>
            {ifWhole(abbreviate(zp, tick, 8), toPixel(tick), width)}
          </text>
        </g>
      ))}
    </g>
  );
}

function StepRuler({ formula: { scale }, geometry }: AxesProps) {
  const zp = useCore();
  const { viewport, width, pitch, toPixel, inSight } = geometry;
  const count = pitch > 0 ? Math.min(Math.ceil(width / pitch) + 1, MOST_TILES) : 0;
  const ticks = sequence(Math.floor(viewport.low / scale), count)
    .map((step) => ({ step, x: toPixel(step * scale), label: abbreviate(zp, step, 10) }))
    .filter(({ x }) => inSight(x));
  const labelEvery = spacingFor(
    ticks.map(({ label }) => label),
    pitch,
  );
  return (
    <g>
      <line class="ruler" x1={0} x2={width} y1={STEPS_Y} y2={STEPS_Y} />
      {ticks.map(({ step, x, label }) => (
        <g transform={`translate(${x} ${STEPS_Y})`}>
          <line class="tick" y1={-4} y2={4} />
          <text class="tick-label" y={22}>
            {step % labelEvery === 0 && ifWhole(label, x, width)}
          </text>
        </g>
      ))}
    </g>
  );
}

function Codes({ formula, geometry }: AxesProps) {
  const zp = useCore();
  const { options, scale, reach } = formula;
  const { viewport, width, pitch, toPixel, inSight } = geometry;
  const ends = [viewport.low - scale, viewport.high + scale];
  const [first = 0, last = 0] = zp.quantize(ends, options).codes;
  const codes = sequence(first, Math.min(last - first + 1, MOST_TILES));
  const reals = zp.dequantize(codes, options);
  const labels = [String(first), String(last)];
  // Smaller digits are tried before any are left out.
  const small = spacingFor(labels, pitch) > 1;
  const labelEvery = spacingFor(labels, small ? pitch * 1.25 : pitch);

  const tiles = codes.map((code, position) => ({
    code,
    x: clamp(toPixel(reals[position] ?? 0), -width, 2 * width) || 0,
    chosen: code === formula.code ? "chosen" : "",
  }));

  return (
    <g class={labelEvery > 1 ? "small-codes sparse-codes" : small ? "small-codes" : undefined}>
      <Beyond from={0} to={clamp(toPixel(reach.low) - pitch / 2, 0, width) || 0} />
      <Beyond from={clamp(toPixel(reach.high) + pitch / 2, 0, width) || 0} to={width} />
      {tiles.map(({ x, chosen }) => (
        <rect
          class={`tile ${chosen}`}
          x={x - pitch / 2 + 1.5}
          y={TILE_TOP}
          width={Math.max(pitch - 3, 1)}
          height={TILE_HEIGHT}
          rx={5}
        />
      ))}
      {tiles
        .filter(({ code, x }) => (code - formula.code) % labelEvery === 0 && inSight(x))
        .map(({ code, x, chosen }) => (
          <text class={`tile-label ${chosen}`} x={x} y={CODE_Y + 6}>
            {ifWhole(typeset(String(code)), x, width)}
          </text>
        ))}
    </g>
  );
}

/** A label cut by the edge would read as another number. */
function ifWhole(label: string, centre: number, width: number): string {
  const reach = (label.length * DIGIT_WIDTH) / 2 - 2;
  return centre >= reach && centre <= width - reach ? label : "";
}

/** How many steps apart labels must be so as not to touch. */
function spacingFor(labels: readonly string[], pitch: number): number {
  const longest = Math.max(...labels.map((label) => label.length));
  return Math.max(Math.ceil((longest * DIGIT_WIDTH + 4) / pitch), 1);
}

/** A stretch of the grid that the integer type has no codes for. */
function Beyond({ from, to }: { from: number; to: number }) {
  if (to - from < 8) return null;
  return (
    <g class="beyond">
      <rect x={from + 2} y={TILE_TOP} width={to - from - 4} height={TILE_HEIGHT} rx={5} />
      {to - from > 60 && (
        <text x={(from + to) / 2} y={CODE_Y + 4}>
          no codes
        </text>
      )}
    </g>
  );
}
