import { linearScale, roundTicks } from "../../drawing/scales";
import { AccuracyAxis, useChartSize } from "./AccuracyAxis";
import type { Findings } from "./campaignWorker";
import { weightLayers } from "./classifier";
import type { Flip } from "./flips";
import { percent } from "./percent";

/** Keeps a campaign in which little happens from being blown up into a drama. */
const LEAST_SPAN = 0.05;

/** Bars that hang from the sound network's accuracy: a solid one to the mean, a pale one to the worst. */
export function CampaignChart(props: { campaign: Findings; onTry(flip: Flip): void }) {
  const { baseline, summaries } = props.campaign;
  const { ref, width, rem } = useChartSize();
  const [left, top, bottom, height] = [2.5 * rem, 2.2 * rem, 15 * rem, 17.6 * rem];
  const gap = width > 30 * rem ? 1.5 * rem : 0.5 * rem;
  const panelWidth = (width - left - gap * (weightLayers.length - 1)) / weightLayers.length;

  const lowest = Math.min(...summaries.map(({ worst }) => worst.accuracy));
  const highest = Math.max(baseline, ...summaries.map(({ meanAccuracy }) => meanAccuracy));
  const span = Math.max(highest - lowest, LEAST_SPAN);
  const range = { low: Math.max(highest - span * 1.14, 0), high: Math.min(highest + span / 20, 1) };
  const y = linearScale(range, bottom, top);
  const hangingTo = (accuracy: number) => ({
    y: Math.min(y(accuracy), y(baseline)),
    height: Math.abs(y(accuracy) - y(baseline)),
  });

  function panel(position: number, title: string, start: number) {
    const own = summaries.filter(({ worst }) => worst.layer.position === position);
    const step = panelWidth / own.length;
    const barWidth = Math.min(step * 0.7, 1.6 * rem);
    const { worst } = own.reduce((a, b) => (b.worst.accuracy < a.worst.accuracy ? b : a));
    return (
      <g key={position} transform={`translate(${start} 0)`}>
        <text class="panel-title" x={panelWidth / 2} y={1.1 * rem}>
          {title}
        </text>
        <line class="ruler" x2={panelWidth} y1={y(baseline)} y2={y(baseline)} />
        {own.map((summary) => (
          <g
            key={summary.worst.bit}
            class="bit-column"
            transform={`translate(${(summary.worst.bit + 0.5) * step} 0)`}
            onClick={() => props.onTry(summary.worst)}
          >
            <title>
              {`${title}, bit ${summary.worst.bit}: mean ${percent(summary.meanAccuracy, 2)}, worst ${percent(summary.worst.accuracy)}. Click to flip the worst.`}
            </title>
            <rect class="target" x={-step / 2} width={step} y={top} height={bottom - top} />
            <rect
              class="worst"
              x={-barWidth / 2}
              width={barWidth}
              {...hangingTo(summary.worst.accuracy)}
            />
            <rect
              class="mean"
              x={-barWidth / 2}
              width={barWidth}
              {...hangingTo(summary.meanAccuracy)}
            />
            <text class="tick-label" y={bottom + rem}>
              {summary.worst.bit}
            </text>
          </g>
        ))}
        <text
          class="bar-label"
          x={Math.min((worst.bit + 0.5) * step, panelWidth - 1.1 * rem)}
          y={y(worst.accuracy) + rem}
        >
          {percent(worst.accuracy)}
        </text>
      </g>
    );
  }

  return (
    <figure ref={ref} class="chart accuracy-chart">
      <figcaption class="chart-key">
        <strong>Accuracy with one bit flipped</strong>
        <span class="key-sound">no flip, {percent(baseline)}</span>
        <span class="key-mean">mean</span>
        <span class="key-worst">worst</span>
      </figcaption>
      <svg
        width={width}
        height={height}
        role="img"
        aria-label={`Accuracy by layer and bit position, from ${percent(baseline)} down to ${percent(lowest)} at worst. A table follows.`}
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
