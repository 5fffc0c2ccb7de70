import { Results } from "../../components/Essay";
import { indexOf, sizeOf } from "../../drawing/shape";
import { TextField } from "../../form/Fields";
import { useReading } from "../../form/useReading";
import { Progress } from "../../work/Progress";
import { usePlannedWork } from "../../work/usePlannedWork";
import { CampaignChart } from "./CampaignChart";
import { saveCsv } from "./campaignCsv";
import type { CampaignPlan, Findings, Summary } from "./campaignWorker";
import { weightLayers } from "./classifier";
import type { FaultsForm } from "./fields";
import { describePlace, type Flip } from "./flips";
import { percent } from "./percent";
import { readBits, wholeNumber } from "./readFaults";

const GREATEST_SEED = 2 ** 32 - 1;
const MOST_WEIGHTS = Math.max(...weightLayers.map(({ shape }) => sizeOf(shape)));

const spawn = () => new Worker(new URL("./campaignWorker.ts", import.meta.url), { type: "module" });

export function Campaign({ form, onTry }: { form: FaultsForm; onTry(flip: Flip): void }) {
  const plan = useReading(form, (reader) => ({
    bits: readBits(reader),
    seed: wholeNumber(reader, "seed", 0, GREATEST_SEED),
    trials: wholeNumber(reader, "trials", 1, MOST_WEIGHTS),
  }));
  const { work, outcome, interruption, start, onCancel } = usePlannedWork<CampaignPlan, Findings>(
    "The campaign",
    spawn,
    plan.value,
  );
  const current = !plan.stale && outcome?.plan === plan.value ? outcome : undefined;

  return (
    <>
      <div class="campaign-picture">
        {outcome && (
          <Results stale={!current}>
            <CampaignChart campaign={outcome.result} onTry={onTry} />
          </Results>
        )}
      </div>
      <div class="campaign-status">
        <Progress label="Flipping bits" work={work} onCancel={onCancel} />
        {interruption && (
          <p class="fault-actions">
            <span role="status">{interruption}</span>
            <button type="button" onClick={start}>
              Run it again
            </button>
          </p>
        )}
        {current && work.progress === undefined && (
          <Verdict campaign={current.result} onTry={onTry} />
        )}
      </div>
      <div class="campaign-controls">
        <TextField form={form} name="seed" label="Seed" />
        <TextField form={form} name="trials" label="Weights per layer" />
        <button type="button" onClick={() => form.set({ trials: String(MOST_WEIGHTS) })}>
          Try every weight
        </button>
        <button
          type="button"
          disabled={!current}
          onClick={() => current && saveCsv(current.plan, current.result)}
        >
          Save as CSV
        </button>
      </div>
      {outcome && (
        <Results stale={!current}>
          <SummaryTable summaries={outcome.result.summaries} onTry={onTry} />
        </Results>
      )}
    </>
  );
}

function Verdict(props: { campaign: Findings; onTry(flip: Flip): void }) {
  const { trials, baseline } = props.campaign;
  const harmless = trials.filter(({ changed }) => changed === 0).length;
  const worst = trials.reduce((a, b) => (b.accuracy < a.accuracy ? b : a));
  return (
    <p class="findings" role="status">
      Of {trials.length.toLocaleString("en")} flips, {harmless.toLocaleString("en")} changed no
      answer at all.{" "}
      {worst.accuracy < baseline && (
        <>
          The worst,{" "}
          <button type="button" onClick={() => props.onTry(worst)}>
            bit {worst.bit} of {describePlace(worst)}
          </button>
          , took accuracy from {percent(baseline)} to <b class="error">{percent(worst.accuracy)}</b>
          .
        </>
      )}
    </p>
  );
}

function SummaryTable(props: { summaries: Summary[]; onTry(flip: Flip): void }) {
  return (
    <details class="fold">
      <summary>The same as a table</summary>
      <table class="campaign-table" aria-label="Accuracy by layer and bit">
        <thead>
          <tr>
            {["Layer", "Bit", "Tried", "Mean", "Worst", "At weight"].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.summaries.map((summary) => {
            const flip = summary.worst;
            return (
              <tr key={`${flip.layer.number} ${flip.bit}`}>
                <td>{flip.layer.number}</td>
                <td>{flip.bit}</td>
                <td>{summary.exhaustive ? `all ${summary.trials}` : summary.trials}</td>
                <td>{percent(summary.meanAccuracy, 2)}</td>
                <td>{percent(flip.accuracy)}</td>
                <td>
                  <button
                    type="button"
                    aria-label={`Flip bit ${flip.bit} of ${describePlace(flip)}`}
                    onClick={() => props.onTry(flip)}
                  >
                    [{indexOf(flip.layer.shape, flip.index).join(", ")}]
                  </button>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </details>
  );
}
