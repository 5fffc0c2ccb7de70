import { useCore } from "../../core";
import { useDrawing } from "../../drawing/hooks";
import { clamp, linearScale, roundStep, roundTicks, snap, widen } from "../../drawing/scales";
import { abbreviate, typeset } from "../../drawing/text";
import { gridLines } from "./gridLines";
import { spreadSample } from "./groups";
import type { Sample, Study } from "./readOutlier";

const MARGIN = 16;
const LINE = 40;
const CLOSE_LINE = 128;
const CLOSE_GRID = 186;
const HEIGHT = CLOSE_GRID + 36;
const MOST_DOTS = 64;
/** The outlier can be dragged this many times as far out as the others reach. */
const FARTHEST = 12;

/** The whole real line with the outlier on it, above a close-up of the other values. */
export function OutlierFigure({ study, onMove }: { study: Study; onMove(outlier: string): void }) {
  const zp = useCore();
  const { ref, width, frame } = useDrawing<HTMLElement>();
  const { sample, outlier, beside } = study;
  const { params } = beside;
  const track = trackOf(sample);

  const whole = {
    low: Math.min(sample.range.low, track.min),
    high: Math.max(sample.range.high, track.max),
  };
  const toX = linearScale(whole, MARGIN, width - MARGIN);
  const within = (x: number) => clamp(x, 0, width);
  const [reachLow = 0, reachHigh = 0] = zp.dequantize([params.clampMin, params.clampMax], params);
  const handle = toX(clamp(outlier, whole.low, whole.high));

  const close = widen(sample.range, 0.06);
  const toClose = linearScale(close, 0, width);
  const [first, last] = zp.quantize([close.low, close.high], params).codes;
  const grid = gridLines(zp, params, toClose, first, last);
  const values = spreadSample(sample.others, MOST_DOTS);
  const landings = spreadSample(beside.restored, MOST_DOTS).map(toClose);
  const labelEvery = roundStep(Math.max(36 / grid.gap, 1));

  return (
    <figure ref={ref} class="chart outlier">
      <svg
        {...frame(HEIGHT)}
        role="img"
        aria-label="The other values, falling onto the grid that the outlier sets"
      >
        <path
          class="lens"
          d={`M${toX(close.low)} ${LINE - 12}H${toX(close.high)}V${LINE + 24}L${width} ${CLOSE_LINE - 36}V${HEIGHT}H0V${CLOSE_LINE - 36}L${toX(close.low)} ${LINE + 24}z`}
        />
        <line class="ruler real" x1={0} x2={width} y1={LINE} y2={LINE} />
        <path class="span" d={`M${within(toX(reachLow))} ${LINE + 17}H${within(toX(reachHigh))}`} />
        {toX(reachHigh) - toX(close.high) > 90 && (
          <text class="grid-end" x={within(toX(reachHigh))} y={LINE + 36} text-anchor="end">
            all {params.clampMax - params.clampMin + 1} codes
          </text>
        )}
        {values.map((value, dot) => (
          <circle key={dot} class="dot" cx={toX(value)} cy={LINE} r={3} />
        ))}
        <g class="handle" transform={`translate(${handle} ${LINE})`}>
          <circle r={11} />
          <path d="m-2.5-3.5-3.5 3.5 3.5 3.5m5-7 3.5 3.5-3.5 3.5" />
        </g>
        <text class="handle-label" x={clamp(handle, 52, width - 52)} y={LINE - 20}>
          outlier {abbreviate(zp, outlier)}
        </text>

        <line class="ruler real" x1={0} x2={width} y1={CLOSE_LINE} y2={CLOSE_LINE} />
        {roundTicks(sample.range, Math.floor(width / 70)).map((tick) => (
          <text key={tick} class="tick-label" x={toClose(tick)} y={CLOSE_LINE - 12}>
            {abbreviate(zp, tick)}
          </text>
        ))}
        <path class="grid-lines" d={grid.path(CLOSE_GRID - 9, CLOSE_GRID + 9)} />
        {values.map((value, dot) => (
          <g key={dot}>
            <line
              class="fall"
              x1={toClose(value)}
              y1={CLOSE_LINE}
              x2={landings[dot]}
              y2={CLOSE_GRID}
            />
            <circle class="dot" cx={toClose(value)} cy={CLOSE_LINE} r={4} />
            <rect
              class="landing"
              x={(landings[dot] ?? 0) - 3.5}
              y={CLOSE_GRID - 3.5}
              width={7}
              height={7}
            />
          </g>
        ))}
        {grid.codes.map((code, line) => {
          const x = grid.xs[line] ?? NaN;
          return (
            code % labelEvery === 0 &&
            x > 12 &&
            x < width - 12 && (
              <text key={code} class="grid-end" x={x} y={CLOSE_GRID + 26} text-anchor="middle">
                {typeset(String(code))}
              </text>
            )
          );
        })}
      </svg>
      {/* An unseen slider lies under the handle's path, and brings touch and keys with it. */}
      <input
        type="range"
        name="outlier"
        aria-label="The outlier"
        {...track}
        value={outlier}
        style={{
          top: `${LINE / 16}rem`,
          left: `${toX(track.min) / 16}rem`,
          "--length": `${(toX(track.max) - toX(track.min)) / 16}rem`,
        }}
        onInput={(event) => onMove(String(snap(event.currentTarget.valueAsNumber, track.step)))}
      />
    </figure>
  );
}

/** From the edge of the others outwards, on the outlier's own side of zero. */
function trackOf({ widest, range }: Sample) {
  const far = Math.max(FARTHEST * Math.max(-range.low, range.high), Math.abs(widest));
  const step = roundStep(far / 150);
  const [min, max] = widest < 0 ? [-far, range.low] : [range.high, far];
  return { min: snap(min, step), max: snap(max, step), step };
}
