import { useState } from "preact/hooks";
import type { CampaignReport, Estimate, TrialSummary } from "zeropoint/models";
import { Pager, usePage } from "../../../components/Pager";
import { countOf } from "../../../drawing/text";
import { percent } from "../../faults/percent";
import { Name } from "../Name";

const TENSORS_PER_PAGE = 24;

const MEASURES = {
  changedPredictions: "Predictions that change",
  changedOutputs: "Trials in which any output moves",
  accuracy: "Accuracy",
};

type Measure = keyof typeof MEASURES;

const measuresOf = (summaries: TrialSummary[]) =>
  (Object.keys(MEASURES) as Measure[]).filter((measure) => summaries.some((each) => each[measure]));

function withInterval({ mean, low, high }: Estimate): string {
  return percent(mean) + (low < high ? ` (${percent(low)} to ${percent(high)})` : "");
}

/** TFLite's tensors have very long names. */
function titleOf({ tensor, layer, kind }: TrialSummary): string {
  if (kind === "weights" || kind === "biases")
    return `${layer}.${kind === "weights" ? "weight" : "bias"}`;
  return tensor ?? "";
}

export function Estimates({ summary }: { summary: TrialSummary }) {
  const { trials, refused, exhaustive, bit } = summary;
  return (
    <div role="group" aria-label="Estimates">
      <p class="note">
        {bit !== null && (
          <>
            <Name>{titleOf(summary)}</Name>, bit {bit}:{" "}
          </>
        )}
        {countOf(trials, "trial")}
        {refused > 0 && `, of which ${refused} cannot run`}.{" "}
        {exhaustive ? "Every element was tried." : "In brackets are 95% confidence intervals."}
      </p>
      <dl class="model-facts">
        {measuresOf([summary]).map((measure) => (
          <div key={measure}>
            <dt>{MEASURES[measure]}</dt>
            <dd>{summary[measure] && withInterval(summary[measure])}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** Beside 32 columns, a byte's eight would lie out of sight, so each width gets its own table. */
function byWidth(all: TrialSummary[][]) {
  const widthOf = (row: TrialSummary[]) => 8 * Math.ceil(((row.at(-1)?.bit ?? 0) + 1) / 8);
  return [...new Set(all.map(widthOf))].map((width) => ({
    bits: Array.from({ length: width }, (_, position) => width - 1 - position),
    rows: all.filter((row) => widthOf(row) === width),
  }));
}

/** A row for each tensor and a column for each bit. A bar's height is the harm that it does. */
export function BitChart({ report }: { report: CampaignReport }) {
  const { summary, baselineAccuracy } = report;
  const measures = measuresOf(summary);
  const [wanted, setWanted] = useState<Measure>();
  const [chosen, setChosen] = useState<{ tensor: string | null; bit: number | null }>();
  const measure = measures.find((each) => each === wanted) ?? measures[0] ?? "changedOutputs";
  const harmOf = (each: TrialSummary) => {
    const mean = each[measure]?.mean;
    return mean === undefined
      ? 0
      : Math.max(0, measure === "accuracy" ? (baselineAccuracy ?? 1) - mean : mean);
  };
  const worst = summary.reduce((a, b) => (harmOf(b) > harmOf(a) ? b : a));
  const shown =
    summary.find(({ tensor, bit }) => tensor === chosen?.tensor && bit === chosen.bit) ?? worst;
  const tensors = [...new Set(summary.map(({ tensor }) => tensor))];
  const page = usePage(tensors.length, TENSORS_PER_PAGE);
  const onPage = tensors
    .slice(page.first, page.end)
    .map((name) => summary.filter(({ tensor }) => tensor === name));

  return (
    <>
      <div class="model-buttons" role="group" aria-label="What the chart shows">
        {measures.map((each) => (
          <button
            key={each}
            type="button"
            aria-pressed={each === measure}
            onClick={() => setWanted(each)}
          >
            {MEASURES[each]}
          </button>
        ))}
      </div>
      <p class="note">
        A full cell is {percent(harmOf(worst))}
        {measure === "accuracy" && " of accuracy lost"}. Choose one for its interval.
      </p>
      <div class="model-bit-chart" tabindex={0} role="region" aria-label="Harm by tensor and bit">
        {byWidth(onPage).map(({ bits, rows }) => (
          <table key={bits.length}>
            <thead>
              <tr>
                <th scope="col">bit</th>
                {bits.map((bit) => (
                  <th key={bit} scope="col">
                    {bit}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={row[0]?.tensor}>
                  <th scope="row">
                    <Name>{row[0] ? titleOf(row[0]) : ""}</Name>
                  </th>
                  {bits.map((bit) => {
                    const cell = row.find((each) => each.bit === bit);
                    const estimate = cell?.[measure];
                    const text = `bit ${bit}: ${estimate ? withInterval(estimate) : "it cannot run"}`;
                    return (
                      <td key={bit}>
                        {cell && (
                          <button
                            type="button"
                            title={text}
                            aria-label={text}
                            aria-pressed={cell === shown}
                            onClick={() => setChosen(cell)}
                          >
                            {estimate ? (
                              <span
                                style={{
                                  height: `${(100 * harmOf(cell)) / (harmOf(worst) || 1)}%`,
                                }}
                              />
                            ) : (
                              "×"
                            )}
                          </button>
                        )}
                      </td>
                    );
                  })}
                </tr>
              ))}
            </tbody>
          </table>
        ))}
      </div>
      <Pager page={page} noun="tensors" />
      <Estimates summary={shown} />
    </>
  );
}
