import type { FormatScore } from "zeropoint/formats";
import { useDrawing } from "../../drawing/hooks";
import { linearScale, roundTicks, widen } from "../../drawing/scales";
import { decibels, typeset } from "../../drawing/text";

const [LEFT, TOP, BOTTOM, HEIGHT] = [48, 10, 300, 340];
const [LABEL_WIDTH, LABEL_HEIGHT] = [84, 13];
const WIDEST = 9;

/** SQNR against bits. Formats that no other beats in both are named, and joined by a line. */
export function RankingChart({ ranking }: { ranking: readonly FormatScore[] }) {
  const { ref, width, frame } = useDrawing<HTMLElement>();
  const points = ranking
    .map(({ format, bitsPerValue, error }) => ({ format, bits: bitsPerValue, ratio: error.sqnrDb }))
    .filter(({ bits, ratio }) => bits <= WIDEST && Number.isFinite(ratio))
    .sort((a, b) => a.bits - b.bits || b.ratio - a.ratio);
  const ratios = points.map(({ ratio }) => ratio);
  const range = widen({ low: Math.min(...ratios) - 1, high: Math.max(...ratios) + 1 }, 0.05);
  const x = linearScale({ low: 4, high: WIDEST }, LEFT + LABEL_WIDTH, width - 8);
  const y = linearScale(range, BOTTOM, TOP);
  const best = points.filter(({ ratio }, order) => ratio > Math.max(...ratios.slice(0, order)));
  let labelTop = Infinity;

  return (
    <figure ref={ref} class="chart ranking-chart" hidden={points.length === 0}>
      <figcaption>
        <strong>Signal to noise, by size</strong> The line joins the best for their bits. The table
        also has 16-bit floats, and formats with no error.
      </figcaption>
      <svg {...frame(HEIGHT)} role="img" aria-label="SQNR against bits a value. A table follows.">
        {roundTicks(range, 6).map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line class="guide" x1={LEFT} x2={width} />
            <text class="tick-label end" x={LEFT - 6} y={4}>
              {typeset(`${tick} dB`)}
            </text>
          </g>
        ))}
        {[4, 5, 6, 7, 8, 9].map((bits) => (
          <text key={bits} class="tick-label" x={x(bits)} y={BOTTOM + 18}>
            {bits}
          </text>
        ))}
        <text class="tick-label" x={(LEFT + width) / 2} y={HEIGHT - 4}>
          bits a value
        </text>
        <polyline
          class="curve thin integer"
          points={best.map(({ bits, ratio }) => `${x(bits)},${y(ratio)}`).join(" ")}
        />
        {points.toReversed().map((point) => (
          <circle
            key={point.format}
            class={best.includes(point) ? "best" : undefined}
            cx={x(point.bits)}
            cy={y(point.ratio)}
            r={4.5}
          >
            <title>{`${point.format}: ${decibels(point.ratio)} in ${point.bits} bits`}</title>
          </circle>
        ))}
        {best.map(({ format, bits, ratio }) => {
          labelTop = Math.min(y(ratio) - 3, labelTop - LABEL_HEIGHT);
          return (
            <text key={format} class="name" x={x(bits) - 7} y={labelTop}>
              {format}
            </text>
          );
        })}
      </svg>
    </figure>
  );
}
