import { useCore } from "../../core";
import { clamp, type Interval, linearScale, roundTicks } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { abbreviate, typeset } from "../../drawing/text";
import type { Formula } from "./readFormula";

export const MARGIN = 14;
export const REAL_Y = 62;
export const STEPS_Y = 140;
export const CODE_Y = 218;
export const TILE_HEIGHT = 30;

const DIGIT_WIDTH = 8;
const MOST_TILES = 64;

interface AxesProps {
  formula: Formula;
  viewport: Interval;
  width: number;
  activeId: string | undefined;
}

/** The three rulers: real numbers, the same measured in steps of s, and the codes. */
export function Axes({ formula, viewport, width, activeId }: AxesProps) {
  const zp = useCore();
  const { options, scale } = formula;
  const toPixel = linearScale(viewport, MARGIN, width - MARGIN);
  const pitch = toPixel(viewport.low + scale) - MARGIN || 0;

  const ends = [viewport.low - scale, viewport.high + scale];
  const [first = 0, last = 0] = zp.quantize(ends, options).codes;
  const codes = sequence(first, Math.min(last - first + 1, MOST_TILES));
  const positions = Array.from(
    zp.dequantize(codes, options),
    (real) => clamp(toPixel(real), -width, 2 * width) || 0,
  );
  // At scale 1 a code reads back as its distance from the zero point.
  const distances = zp.dequantize(codes, { ...options, scale: 1 });
  const longest = Math.max(
    ...[first, last, ...distances].map((label) => abbreviate(zp, label, 10).length),
  );
  const labelEvery = Math.max(Math.ceil((longest * DIGIT_WIDTH + 4) / pitch), 1);

  const lowEdge = clamp(toPixel(formula.reach.low) - pitch / 2, 0, width) || 0;
  const highEdge = clamp(toPixel(formula.reach.high) + pitch / 2, 0, width) || 0;
  const legible = (x: number) => x > MARGIN - 4 && x < width - MARGIN + 4;

  return (
    <g aria-hidden="true">
      <line class="ruler real" x1={0} x2={width} y1={REAL_Y} y2={REAL_Y} />
      {roundTicks(viewport, Math.floor(width / 64)).map((tick) => (
        <g key={tick} transform={`translate(${toPixel(tick)} ${REAL_Y})`}>
          <line class="tick real" y1={-4} y2={4} />
          <text class="tick-label" y={21}>
            {abbreviate(zp, tick, 8)}
          </text>
        </g>
      ))}
      <line class="ruler" x1={0} x2={width} y1={STEPS_Y} y2={STEPS_Y} />

      <Beyond from={0} to={lowEdge} lit={activeId === "clamp"} />
      <Beyond from={highEdge} to={width} lit={activeId === "clamp"} />
      {codes.map((code, position) => {
        const x = positions[position] ?? 0;
        const chosen = code === formula.code;
        const labelled = (code - formula.code) % labelEvery === 0 && legible(x);
        return (
          <g key={code} transform={`translate(${x} 0)`}>
            <line class="tick" y1={STEPS_Y - 4} y2={STEPS_Y + 4} />
            <rect
              class={chosen ? "tile chosen" : "tile"}
              x={-pitch / 2 + 1.5}
              y={CODE_Y - TILE_HEIGHT / 2}
              width={Math.max(pitch - 3, 1)}
              height={TILE_HEIGHT}
              rx={5}
            />
            {labelled && (
              <>
                <text class="tick-label" y={STEPS_Y + 21}>
                  {abbreviate(zp, distances[position] ?? 0, 10)}
                </text>
                <text
                  class={chosen && labelEvery === 1 ? "tile-label chosen" : "tile-label"}
                  y={CODE_Y + (labelEvery === 1 ? 5 : -TILE_HEIGHT / 2 - 5)}
                >
                  {typeset(String(code))}
                </text>
              </>
            )}
            {code === formula.zeroPoint && legible(x) && (
              <g class={activeId === "shift" ? "zero-mark lit" : "zero-mark"}>
                <path
                  d={`M0 ${REAL_Y + 27}V${STEPS_Y - 8}M0 ${STEPS_Y + 27}V${CODE_Y - TILE_HEIGHT / 2}`}
                />
                <text x={clamp(x, 32, width - 32) - x} y={CODE_Y + 33}>
                  zero point
                </text>
              </g>
            )}
          </g>
        );
      })}

      <text class="ruler-name real" y={12}>
        real numbers
      </text>
      <text class="ruler-name" y={STEPS_Y - 24}>
        in steps of <tspan class="variable">s</tspan>
      </text>
      <text class="ruler-name integer" y={CODE_Y - 24}>
        codes
      </text>
    </g>
  );
}

/** A stretch of the grid that the integer type has no codes for. */
function Beyond({ from, to, lit }: { from: number; to: number; lit: boolean }) {
  if (to - from < 8) return null;
  return (
    <g class={lit ? "beyond lit" : "beyond"}>
      <rect
        x={from + 2}
        y={CODE_Y - TILE_HEIGHT / 2}
        width={to - from - 4}
        height={TILE_HEIGHT}
        rx={5}
      />
      {to - from > 70 && (
        <text x={(from + to) / 2} y={CODE_Y + 33}>
          no codes
        </text>
      )}
    </g>
  );
}
