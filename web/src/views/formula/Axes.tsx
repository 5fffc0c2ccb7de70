import { useMemo } from "preact/hooks";

import { clamp, roundTicks } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { typeset } from "../../drawing/text";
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

interface GridProps extends AxesProps {
  origin: number;
}

/** The three rulers: real numbers, the same measured in steps of s, and the codes. */
export function Axes(props: AxesProps) {
  const { viewport, width, pitch, place } = props.geometry;
  // The rulers' names make way for x and its path.
  const namesLeft = place(props.formula.x) > NAME_WIDTH;
  const { scale } = props.formula;
  const origin = originOf(props.formula);
  // Dragging x leaves both as they are, and dragging s the first.
  const realLine = useMemo(() => <RealLine {...props} />, [viewport.low, viewport.high, width]);
  const stepRuler = useMemo(
    () => <StepRuler {...props} origin={origin} />,
    [viewport.low, viewport.high, width, scale, Math.round((origin / scale) * pitch)],
  );
  return (
    <g aria-hidden="true">
      {realLine}
      {stepRuler}
      <Codes {...props} origin={origin} />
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

/**
 * Where the grid's step 0 is drawn. That is at zero, but for what float32 loses on a large code:
 * the tile of x's code must lie under the value that it reads back as.
 */
function originOf({ restored, code, zeroPoint, scale }: Formula): number {
  return Number.isFinite(restored) ? restored - (code - zeroPoint) * scale : 0;
}

function RealLine({ geometry: { viewport, width, toPixel } }: AxesProps) {
  const ticks = roundTicks(viewport, Math.floor(width / 64));
  const [first = 0, second = Infinity] = ticks;
  const labelEvery = spacingFor(ticks.map(labelOf), toPixel(second) - toPixel(first));
  return (
    <g>
      <line class="ruler real" x1={0} x2={width} y1={REAL_Y} y2={REAL_Y} />
      {ticks.map((tick, position) => (
        <g transform={`translate(${toPixel(tick)} ${REAL_Y})`}>
          <line class="tick real" y1={-4} y2={4} />
          <text class="tick-label" y={22}>
            {position % labelEvery === 0 && ifWhole(labelOf(tick), toPixel(tick), width)}
          </text>
        </g>
      ))}
    </g>
  );
}

function StepRuler({ formula: { scale }, geometry, origin }: GridProps) {
  const { viewport, width, pitch, toPixel, inSight } = geometry;
  const count = pitch > 0 ? Math.min(Math.ceil(width / pitch) + 1, MOST_TILES) : 0;
  const ticks = sequence(Math.floor((viewport.low - origin) / scale), count)
    .map((step) => ({ step, x: toPixel(origin + step * scale), label: labelOf(step) }))
    .filter(({ x }) => inSight(x));
  const labelEvery = spacingFor(
    ticks.map(({ label }) => label),
    pitch,
  );
  return (
    <g>
      <line class="ruler" x1={0} x2={width} y1={STEPS_Y} y2={STEPS_Y} />
      <path class="tick" d={ticks.map(({ x }) => `M${x} ${STEPS_Y - 4}v8`).join("")} />
      {ticks
        .filter(({ step }) => step % labelEvery === 0)
        .map(({ x, label }) => (
          <text class="tick-label" x={x} y={STEPS_Y + 22}>
            {ifWhole(label, x, width)}
          </text>
        ))}
    </g>
  );
}

function Codes({ formula, geometry, origin }: GridProps) {
  const { options, scale, zeroPoint, reach } = formula;
  const { viewport, width, pitch, toPixel, inSight } = geometry;
  const codeNear = (real: number) =>
    clamp(Math.round((real - origin) / scale + zeroPoint) || 0, options.clampMin, options.clampMax);
  const [first, last] = [codeNear(viewport.low - scale), codeNear(viewport.high + scale)];
  const labels = [String(first), String(last)];
  // Smaller digits are tried before any are left out.
  const small = spacingFor(labels, pitch) > 1;
  const labelEvery = spacingFor(labels, small ? pitch * 1.25 : pitch);

  const tiles = sequence(first, Math.min(last - first + 1, MOST_TILES)).map((code) => ({
    code,
    x: clamp(toPixel(origin + (code - zeroPoint) * scale), -width, 2 * width) || 0,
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

/** Every digit, since neighbouring ticks may differ only in the last. */
function labelOf(tick: number): string {
  const [plain, short] = [String(tick), tick.toExponential()];
  return typeset((plain.length > Math.max(short.length, 8) ? short : plain).replace("e+", "e"));
}

/** A label cut by the edge would read as another number. */
function ifWhole(label: string, centre: number, width: number): string {
  const reach = (label.length * DIGIT_WIDTH) / 2 - 2;
  return centre >= reach && centre <= width - reach ? label : "";
}

/** How many steps apart labels must be so as not to touch. */
function spacingFor(labels: readonly string[], pitch: number): number {
  const longest = Math.max(...labels.map((label) => label.length));
  return Math.max(Math.ceil((longest * DIGIT_WIDTH + 4) / pitch) || 1, 1);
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
