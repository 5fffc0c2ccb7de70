import type { FaultCampaign, FaultSummary } from "zeropoint";
import { linearScale, roundTicks } from "../../drawing/scales";
import { AccuracyAxis, useChartSize } from "./AccuracyAxis";
import { weightLayers } from "./classifier";
import { percent } from "./percent";

/** Keeps a campaign in which little happens from being blown up into a drama. */
const LEAST_SPAN = 0.05;

/** Bars that hang from the sound network's accuracy: a solid one to the mean, a pale one to the worst. */
export function CampaignChart(props: {
  campaign: FaultCampaign;
  onTry(summary: FaultSummary): void;
}) {
  const { baseline, summaries } = props.campaign;
  const { ref, width, rem } = useChartSize();
  const [left, top, bottom, height] = [2.5 * rem, 2.2 * rem, 15 * rem, 17.6 * rem];
  const gap = width > 30 * rem ? 1.5 * rem : 0.5 * rem;
  const panelWidth = (width - left - gap * (weightLayers.length - 1)) / weightLayers.length;

  const lowest = Math.min(...summaries.map(({ worstAccuracy }) => worstAccuracy));
  const highest = Math.max(baseline.fraction, ...summaries.map(({ meanAccuracy }) => meanAccuracy));
  const span = Math.max(highest - lowest, LEAST_SPAN);
  const range = { low: Math.max(highest - span * 1.14, 0), high: Math.min(highest + span / 20, 1) };
  const y = linearScale(range, bottom, top);
  const hangingTo = (accuracy: number) => ({
    y: Math.min(y(accuracy), y(baseline.fraction)),
    height: Math.abs(y(accuracy) - y(baseline.fraction)),
  });

  function panel(position: number, title: string, start: number) {
    const own = summaries.filter(({ layer }) => layer === position);
    const step = panelWidth / own.length;
    const barWidth = Math.min(step * 0.7, 1.6 * rem);
    const worst = own.reduce((a, b) => (b.worstAccuracy < a.worstAccuracy ? b : a));
    return (
      <g key={position} transform={`translate(${start} 0)`}>
        <text class="panel-title" x={panelWidth / 2} y={1.1 * rem}>
          {title}
        </text>
        <line class="ruler" x2={panelWidth} y1={y(baseline.fraction)} y2={y(baseline.fraction)} />
        {own.map((summary) => (
          <g
            key={summary.bit}
            class="bit-column"
            transform={`translate(${(summary.bit + 0.5) * step} 0)`}
            onClick={() => props.onTry(summary)}
          >
            <title>
              {`${title}, bit ${summary.bit}: mean ${percent(summary.meanAccuracy, 2)}, worst ${percent(summary.worstAccuracy)}. Click to flip the worst.`}
            </title>
            <rect class="target" x={-step / 2} width={step} y={top} height={bottom - top} />
            <rect
              class="worst"
              x={-barWidth / 2}
              width={barWidth}
              {...hangingTo(summary.worstAccuracy)}
            />
            <rect
              class="mean"
              x={-barWidth / 2}
              width={barWidth}
              {...hangingTo(summary.meanAccuracy)}
            />
            <text class="tick-label" y={bottom + rem}>
              {summary.bit}
            </text>
          </g>
        ))}
        <text
          class="bar-label"
          x={Math.min((worst.bit + 0.5) * step, panelWidth - 1.1 * rem)}
          y={y(worst.worstAccuracy) + rem}
        >
          {percent(worst.worstAccuracy)}
        </text>
      </g>
    );
  }

  return (
    <figure ref={ref} class="chart accuracy-chart">
      <figcaption class="chart-key">
        <strong>Accuracy with one bit flipped</strong>
        <span class="key-sound">no flip, {percent(baseline.fraction)}</span>
        <span class="key-mean">mean</span>
        <span class="key-worst">worst</span>
      </figcaption>
      <svg
        width={width}
        height={height}
        role="img"
        aria-label={`Accuracy by layer and bit position, from ${percent(baseline.fraction)} down to ${percent(lowest)} at worst. A table follows.`}
      >
        <AccuracyAxis ticks={roundTicks(range, 6)} y={y} left={left} right={width} />
        {weightLayers.map(({ position, number }, order) =>
          panel(position, `Layer ${number}`, left + order * (panelWidth + gap)),
        )}
        <text class="tick-label" x={(left + width) / 2} y={height - 0.3 * rem}>
          bit position; the highest is the sign
        </text>
      </svg>
    </figure>
  );
}
