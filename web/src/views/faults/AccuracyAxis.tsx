import { useMemo } from "preact/hooks";
import { useWidth } from "../../drawing/hooks";
import { percent } from "./percent";

/** A chart's width, and the size of its text, which grows on a large screen. */
export function useChartSize() {
  const [ref, width] = useWidth<HTMLElement>();
  const rem = useMemo(
    () => parseFloat(getComputedStyle(document.documentElement).fontSize),
    [width],
  );
  return { ref, width, rem };
}

export function AccuracyAxis(props: {
  ticks: readonly number[];
  y(accuracy: number): number;
  left: number;
  right: number;
}) {
  const { ticks, y, left, right } = props;
  const decimals = ticks.every((tick) => percent(tick).endsWith(".0%")) ? 0 : 1;
  return (
    <>
      {ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y(tick)})`}>
          <line class="guide" x1={left} x2={right} />
          <text class="tick-label end" x={left - 5} dy="0.35em">
            {percent(tick, decimals)}
          </text>
        </g>
      ))}
    </>
  );
}
