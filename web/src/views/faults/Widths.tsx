import { useId, useMemo } from "preact/hooks";
import type { Zeropoint } from "zeropoint";
import { useCore, withHandle } from "../../core";
import { linearScale } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import { AccuracyAxis, useChartSize } from "./AccuracyAxis";
import { heldOut, lastLayer, quantizeClassifier, WIDTHS } from "./classifier";
import type { FaultsForm } from "./fields";
import { percent } from "./percent";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const FULL_WIDTH = Math.max(...WIDTHS);

function measureWidths(zp: Zeropoint) {
  const rows = WIDTHS.map((bits) => ({
    bits,
    weightsOnly: withHandle(quantizeClassifier(zp, bits, FULL_WIDTH), (network) =>
      network.accuracy(heldOut),
    ),
    ...withHandle(quantizeClassifier(zp, bits), (network) => ({
      both: network.accuracy(heldOut),
      weight: network.weight(lastLayer.position),
      activation: network.activations.input,
    })),
  }));
  const float = withHandle(quantizeClassifier(zp, FULL_WIDTH), (network) =>
    network.accuracyFloat(heldOut),
  );
  return { rows, float };
}

/** Accuracy at each width. The labels of its axis are the control that sets the width. */
export function Widths({ form, bits }: { form: FaultsForm; bits: number | undefined }) {
  const zp = useCore();
  const group = useId();
  const { rows, float } = useMemo(() => measureWidths(zp), []);
  const { ref, width, rem } = useChartSize();
  const [left, top, bottom] = [2.5 * rem, 0.8 * rem, 13 * rem];
  const step = (width - left) / rows.length;
  const x = (order: number) => left + (order + 0.5) * step;
  const y = linearScale({ low: 0, high: 1 }, bottom, top);
  const pathOf = (series: "both" | "weightsOnly") =>
    `M${rows.map((row, order) => `${x(order)} ${y(row[series].fraction)}`).join("L")}`;
  const chosen = rows.find((row) => row.bits === bits);

  return (
    <>
      <figure ref={ref} class="chart accuracy-chart width-chart">
        <figcaption class="chart-key">
          <strong>Accuracy by width</strong>
          <span class="key-both">weights and activations</span>
          <span class="key-weights">weights alone</span>
          <span class="key-float">floats, {percent(float.fraction)}</span>
        </figcaption>
        <svg
          width={width}
          height={bottom + 0.4 * rem}
          role="img"
          aria-label={`With narrow weights alone: ${rows.map((row) => `${percent(row.weightsOnly.fraction)} at ${row.bits} bits`).join(", ")}.`}
        >
          {rows.map((row, order) => (
            <rect
              key={row.bits}
              class={row === chosen ? "target chosen" : "target"}
              x={x(order) - step / 2 + 2}
              width={Math.max(step - 4, 0)}
              height={bottom + 0.4 * rem}
              rx={6}
              onClick={() => form.set({ bits: String(row.bits) })}
            />
          ))}
          <g class="marks">
            <AccuracyAxis ticks={TICKS} y={y} left={left} right={width} />
            <path class="curve thin real" d={`M${left} ${y(float.fraction)}H${width}`} />
            <path class="curve thin integer dashed" d={pathOf("weightsOnly")} />
            <path class="curve integer" d={pathOf("both")} />
            {rows.map((row, order) => (
              <g key={row.bits} class="integer">
                <circle class="hollow" cx={x(order)} cy={y(row.weightsOnly.fraction)} r={rem / 5} />
                <circle cx={x(order)} cy={y(row.both.fraction)} r={rem / 4} />
              </g>
            ))}
          </g>
        </svg>
        <div class="width-choices" role="radiogroup" aria-label="Bit width">
          {rows.map((row) => (
            <label key={row.bits}>
              <input
                type="radio"
                name={group}
                checked={row === chosen}
                onChange={() => form.set({ bits: String(row.bits) })}
              />
              <b>{row.bits} bits</b> <small>{percent(row.both.fraction)}</small>
            </label>
          ))}
        </div>
      </figure>
      {chosen && (
        <p class="findings">
          At {chosen.bits} bits a weight is a code from {typeset(String(chosen.weight.clampMin))} to{" "}
          {chosen.weight.clampMax}, and an activation one from {chosen.activation.clampMin} to{" "}
          {chosen.activation.clampMax}. The network reads{" "}
          <b class="integer">{percent(chosen.both.fraction)}</b> of the held-out digits
          {chosen.bits < FULL_WIDTH &&
            `, or ${percent(chosen.weightsOnly.fraction)} if its activations keep ${FULL_WIDTH} bits`}
          .
        </p>
      )}
    </>
  );
}
