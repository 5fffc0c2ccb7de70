import { useCore } from "../../core";
import { useDrawing } from "../../drawing/hooks";
import {
  clamp,
  type Interval,
  linearScale,
  roundTicks,
  samplesOf,
  widen,
} from "../../drawing/scales";
import { abbreviate, typeset } from "../../drawing/text";
import type { Formula } from "./readFormula";
import { fitViewport } from "./viewport";

const STAIRS = { top: 10, bottom: 150 };
const ERRORS = { top: 176, bottom: 226 };
const HEIGHT = 250;
const LEFT = 48;

export function Staircases({ formula }: { formula: Formula }) {
  return (
    <div class="pair">
      <Staircase title="Close up" formula={formula} span={fitViewport(formula, 7.7)} />
      <Staircase title="The whole range" formula={formula} span={widen(formula.reach, 0.2)} />
    </div>
  );
}

/** The code and the error of every real number in `span`, sampled from the core. */
function Staircase({ title, formula, span }: { title: string; formula: Formula; span: Interval }) {
  const zp = useCore();
  const { ref: figure, width, frame } = useDrawing<HTMLElement>();
  const samples = samplesOf(span, 600);
  const quantized = zp.quantize(samples, formula.options);
  const restored = zp.dequantize(quantized, { like: formula.options.like });
  const errors = zp.errorsOf(samples, restored);
  const { maxAbs } = zp.measureError(samples, restored);
  const codes = { low: quantized.codes[0] ?? 0, high: quantized.codes.at(-1) ?? 0 };

  const toX = linearScale(span, LEFT, width - 8);
  const codeToY = linearScale(codes, STAIRS.bottom, STAIRS.top);
  const errorToY = linearScale({ low: -maxAbs, high: maxAbs }, ERRORS.bottom, ERRORS.top);
  const line = (values: ArrayLike<number>, toY: (value: number) => number) =>
    samples
      .map((sample, position) => [toX(sample), toY(values[position] ?? 0)])
      .filter((point) => point.every(Number.isFinite))
      .map((point) => point.map((pixel) => pixel.toFixed(1)).join())
      .join(" ");
  const level = (y: number, label: string) => (
    <>
      <line class="guide" x1={LEFT} x2={width - 8} y1={y} y2={y} />
      <text class="tick-label end" x={LEFT - 6} y={y + 4}>
        {label}
      </text>
    </>
  );
  const markerX = clamp(toX(formula.x), LEFT, width - 8);

  return (
    <figure ref={figure} class="chart">
      <figcaption>
        <strong>{title}</strong>{" "}
        <span>
          <b class="integer">code</b> and <b class="error">error</b> against <b class="real">x</b>
        </span>
      </figcaption>
      <svg
        {...frame(HEIGHT)}
        role="img"
        aria-label={`${title}: a staircase from code ${codes.low} to ${codes.high}`}
      >
        {[...new Set([codes.low, codes.high])].map((code) =>
          level(codeToY(code), typeset(String(code))),
        )}
        {level(ERRORS.top, abbreviate(zp, maxAbs, 5))}
        {level(errorToY(0), "0")}
        {level(ERRORS.bottom, abbreviate(zp, -maxAbs, 5))}
        {roundTicks(span, Math.floor(width / 70)).map((tick) => (
          <text key={tick} class="tick-label" x={toX(tick)} y={HEIGHT - 4}>
            {abbreviate(zp, tick)}
          </text>
        ))}
        <polyline class="curve integer" points={line(quantized.codes, codeToY)} />
        <polyline class="curve error thin" points={line(errors, errorToY)} />
        {!Number.isNaN(markerX) && (
          <g class="marker">
            <line x1={markerX} x2={markerX} y1={STAIRS.top} y2={ERRORS.bottom} />
            <circle cx={markerX} cy={codeToY(formula.code)} r={4.5} />
          </g>
        )}
      </svg>
    </figure>
  );
}
