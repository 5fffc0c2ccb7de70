import type { BitFlip, ModelTrial } from "zeropoint/models";
import { derivedName, download } from "../../../components/download";
import { countOf } from "../../../drawing/text";
import { percent } from "../../faults/percent";
import { Name } from "../Name";
import { Notes } from "../Notes";
import { useSession } from "../session";
import type { CampaignPart } from "../worker/campaigns";
import { BitChart, Estimates } from "./BitChart";

/** The JSON of the command line, whose names are in snake_case. */
function inSnakeCase(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return "inf";
  if (value?.constructor !== Object) return value;
  const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [snake(name), item]));
}

export function Findings({ part, isOutdated }: { part: CampaignPart; isOutdated: boolean }) {
  const { report } = part;
  const { name } = useSession().state.source;
  const [first] = report.summary;
  const files = [
    ["the trials as CSV", "trials", "csv", () => part.trialsCsv],
    ["the summary as CSV", "summary", "csv", () => part.summaryCsv],
    ["all as JSON", "faults", "json", () => JSON.stringify(report, inSnakeCase)],
  ] as const;
  return (
    <div class="model-findings">
      <p role="status">
        {report.trials.length} of {countOf(report.planned, "trial")}, on{" "}
        {countOf(report.inputs, "input")}.
        {report.baselineAccuracy !== null &&
          ` Without a fault, the accuracy is ${percent(report.baselineAccuracy)}.`}
        {isOutdated && <strong> The settings have changed since.</strong>}
      </p>
      {first &&
        (first.tensor === null ? <Estimates summary={first} /> : <BitChart report={report} />)}
      <Trials label="The trials that hurt most" trials={report.worst} />
      <Trials label="The faults that hurt most together" trials={report.combined} />
      <Notes notes={report.notes} label="Notes on the campaign" />
      <div class="model-buttons">
        {files.map(([what, stem, extension, text]) => (
          <button
            key={what}
            type="button"
            onClick={() => download(new Blob([text()]), derivedName(name, stem, extension))}
          >
            Save {what}
          </button>
        ))}
      </div>
    </div>
  );
}

function faultsOf({ tensor, index, bit, flips }: ModelTrial): string {
  const all: BitFlip[] = tensor === null ? flips : [{ tensor, index: index ?? [], bit: bit ?? 0 }];
  if (all.length > 5) return countOf(all.length, "flip");
  return all
    .map((flip) => `${flip.tensor}[${flip.index.join(", ")}], bit ${flip.bit}`)
    .join(" and ");
}

function Trials({ label, trials }: { label: string; trials: ModelTrial[] }) {
  if (trials.length === 0) return null;
  return (
    <table class="model-table model-worst">
      <caption>{label}</caption>
      <thead>
        <tr>
          <th scope="col">fault</th>
          <th scope="col">changed outputs</th>
          <th scope="col">changed predictions</th>
          <th scope="col">accuracy</th>
        </tr>
      </thead>
      <tbody>
        {trials.map((trial, position) => (
          <tr key={position}>
            <th scope="row" class="model-wrapping">
              <Name>{faultsOf(trial)}</Name>
            </th>
            <td>{trial.changedOutputs}</td>
            <td>{trial.changedPredictions ?? "–"}</td>
            <td>{trial.accuracy === null ? "–" : percent(trial.accuracy)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
