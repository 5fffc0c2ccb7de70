import { useMemo } from "preact/hooks";
import type { Params } from "zeropoint";
import { useCore } from "../../core";
import { useWidth } from "../../drawing/hooks";
import { clamp, linearScale, roundTicks, widen } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { abbreviate, countOf, typeset } from "../../drawing/text";

const TOP = 22;
const BASE = 130;
const GRID_BOTTOM = BASE + 42;
const HEIGHT = GRID_BOTTOM + 20;
/** Closer grid lines would blur into a band. */
const NARROWEST_GAP = 2.4;

interface HistogramProps {
  title: string;
  values: Float32Array;
  /** With one scale and one zero point. */
  params: Params;
  selected: number;
}

/** The values above the grid that they fall onto, with the tails that it does not reach. */
export function Histogram({ title, values, params, selected }: HistogramProps) {
  const zp = useCore();
  const [figure, width] = useWidth<HTMLElement>();
  const bins = clamp(values.length * 2, 32, 96);
  const { min, max, counts } = useMemo(() => zp.histogramOf(values, bins), [values]);
  const { clampMin, clampMax } = params;
  const [low = 0, high = 0] = zp.dequantize([clampMin, clampMax], params);

  const span = widen({ low: Math.min(min, low), high: Math.max(max, high) }, 0.04);
  const toX = linearScale(span, 0, width);
  const binWidth = (toX(max) - toX(min)) / bins;
  const tallest = Math.max(...counts);
  // A value within half a step of an end still rounds onto it.
  const halfStep = Number(params.scale) / 2;
  const tails = [
    { from: 0, to: toX(low - halfStep), clipped: min < low - halfStep },
    { from: toX(high + halfStep), to: width, clipped: max > high + halfStep },
  ].filter(({ clipped }) => clipped);

  const gap = (toX(high) - toX(low)) / (clampMax - clampMin);
  const every = clamp(Math.ceil(NARROWEST_GAP / gap) || 1, 1, clampMax - clampMin || 1);
  const codes = sequence(0, Math.floor((clampMax - clampMin) / every) + 1).map(
    (line) => clampMin + line * every,
  );
  const gridLines = Array.from(
    zp.dequantize(codes, params),
    (real) => `M${toX(real).toFixed(1)} ${BASE + 26}V${GRID_BOTTOM}`,
  );

  return (
    <figure ref={figure} class="chart histogram">
      <figcaption>
        <strong>The grid of {title}</strong>{" "}
        <span>
          reaches from {abbreviate(zp, low)} to {abbreviate(zp, high)}
          {every > 1 && `; one line for every ${countOf(every, "code")}`}
        </span>
      </figcaption>
      {Number.isFinite(span.high - span.low) && (
        <svg
          width={width}
          height={HEIGHT}
          role="img"
          aria-label={`A histogram of ${title}, with ${countOf(tails.length, "clipped tail")}`}
        >
          {tails.map(({ from, to }) => (
            <g key={from} class="tail">
              <rect x={from} y={TOP} width={Math.max(to - from, 0)} height={BASE - TOP} />
              <text x={clamp((from + to) / 2, 24, width - 24)} y={TOP - 7}>
                clipped
              </text>
            </g>
          ))}
          {counts.map((count, bin) => {
            // A lone outlier among a million values must still be seen.
            const height = count > 0 ? Math.max((count / tallest) * (BASE - TOP), 2) : 0;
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
            <text key={tick} class="tick-label" x={clamp(toX(tick), 12, width - 12)} y={BASE + 18}>
              {abbreviate(zp, tick)}
            </text>
          ))}
          <path class="grid-lines" d={gridLines.join("")} />
          <text class="grid-end" x={toX(low)} y={HEIGHT - 4}>
            code {typeset(String(clampMin))}
          </text>
          {toX(high) - toX(low) > 130 && (
            <text class="grid-end" x={toX(high)} y={HEIGHT - 4} text-anchor="end">
              code {clampMax}
            </text>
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
