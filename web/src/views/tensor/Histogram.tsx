import type { Step } from "zeropoint";
import { useCore } from "../../core";
import { useDrawing } from "../../drawing/hooks";
import { clamp, linearScale, roundTicks, widen } from "../../drawing/scales";
import { abbreviate, countOf, typeset } from "../../drawing/text";
import { gridLines } from "./gridLines";
import type { Group } from "./readGroup";

const TOP = 24;
const BASE = 140;
const GRID_TOP = BASE + 28;
const GRID_BOTTOM = GRID_TOP + 20;
const HEIGHT = GRID_BOTTOM + 24;
/** The steps whose result is a place on the real line. */
const PLACES = ["min", "max", "low", "high"];

interface HistogramProps {
  group: Group;
  selected: number;
  /** The step of the calibration to point out. */
  step?: Step;
}

/** The values above the grid that they fall onto, with the tails that it does not reach. */
export function Histogram({ group, selected, step }: HistogramProps) {
  const zp = useCore();
  const { ref, width, frame } = useDrawing<HTMLElement>();
  const { title, params } = group;
  const { min, max, counts } = group.histogram;
  const { clampMin, clampMax } = params;
  const [low = 0, high = 0] = zp.dequantize([clampMin, clampMax], params);

  const span = widen({ low: Math.min(min, low), high: Math.max(max, high) }, 0.04);
  const toX = linearScale(span, 0, width);
  const binWidth = (toX(max) - toX(min)) / counts.length;
  const tallest = Math.max(...counts);
  // A value within half a step of an end still rounds onto it.
  const halfStep = Number(params.scale) / 2;
  const tails = [
    { from: 0, to: toX(low - halfStep), clipped: min < low - halfStep },
    { from: toX(high + halfStep), to: width, clipped: max > high + halfStep },
  ].filter(({ clipped }) => clipped);
  const grid = gridLines(zp, params, toX);
  const inside = (x: number, margin: number) => clamp(x, margin, width - margin);
  const clearOfZero = (real: number) => Math.abs(toX(real) - toX(0)) > 96;
  const lit = (id: string) => (step?.id === id ? "lit" : "");

  return (
    <figure ref={ref} class="chart histogram">
      <figcaption>
        <strong>The grid of {title}</strong>{" "}
        <span>
          reaches from {abbreviate(zp, low)} to {abbreviate(zp, high)} in steps of{" "}
          {abbreviate(zp, Number(params.scale), 8)}
          {grid.every > 1 && `; one line for every ${countOf(grid.every, "code")}`}
        </span>
      </figcaption>
      {Number.isFinite(span.high - span.low) && (
        <svg
          {...frame(HEIGHT)}
          role="img"
          aria-label={`A histogram of ${title}, with ${countOf(tails.length, "clipped tail")}`}
        >
          <rect
            class="reach"
            x={toX(low)}
            y={TOP}
            width={toX(high) - toX(low)}
            height={GRID_BOTTOM - TOP}
          />
          {tails.map(({ from, to }) => (
            <g key={from} class="tail">
              <rect x={from} y={TOP} width={Math.max(to - from, 0)} height={BASE - TOP} />
              <text x={inside((from + to) / 2, 24)} y={TOP + 18}>
                clipped
              </text>
            </g>
          ))}
          {counts.map((count, bin) => {
            // A lone outlier among a million values must still be seen.
            const height = count > 0 ? Math.max((count / tallest) * (BASE - TOP - 8), 2) : 0;
            const x = toX(min) + bin * binWidth;
            const clipped = tails.some(
              ({ from, to }) => x + binWidth / 2 >= from && x + binWidth / 2 <= to,
            );
            return (
              <rect
                key={bin}
                class={clipped ? "bar error" : "bar real"}
                x={x}
                y={BASE - height}
                width={Math.max(binWidth - 1, 1.5)}
                height={height}
              >
                <title>{countOf(count, "value")}</title>
              </rect>
            );
          })}
          <line class="ruler real" x1={0} x2={width} y1={BASE} y2={BASE} />
          {roundTicks(span, Math.floor(width / 60)).map((tick) => (
            <text key={tick} class="tick-label" x={inside(toX(tick), 12)} y={BASE + 18}>
              {abbreviate(zp, tick)}
            </text>
          ))}
          <path class={`grid-lines ${lit("scale")}`} d={grid.path(GRID_TOP, GRID_BOTTOM)} />
          <g class="grid-end">
            {clearOfZero(low) && (
              <text x={toX(low)} y={HEIGHT - 5}>
                code {typeset(String(clampMin))}
              </text>
            )}
            {clearOfZero(high) && (
              <text x={toX(high)} y={HEIGHT - 5} text-anchor="end">
                code {clampMax}
              </text>
            )}
          </g>
          {span.low <= 0 && span.high >= 0 && (
            <g class={`zero-mark ${lit("zero_point")}`}>
              <line x1={toX(0)} x2={toX(0)} y1={GRID_TOP - 5} y2={GRID_BOTTOM + 5} />
              <text x={inside(toX(0), 30)} y={HEIGHT - 5}>
                <tspan class="variable">z</tspan> = {abbreviate(zp, Number(params.zeroPoint), 10)}
              </text>
            </g>
          )}
          {step && PLACES.includes(step.id) && (
            <g class="place">
              <line
                x1={toX(step.result.value)}
                x2={toX(step.result.value)}
                y1={TOP - 4}
                y2={BASE}
              />
              <text x={inside(toX(step.result.value), 28)} y={TOP - 9}>
                {abbreviate(zp, step.result.value)}
              </text>
            </g>
          )}
          {Number.isFinite(selected) && (
            <circle class="selected-value" cx={toX(selected)} cy={BASE} r={4.5}>
              <title>The selected cell</title>
            </circle>
          )}
        </svg>
      )}
    </figure>
  );
}
