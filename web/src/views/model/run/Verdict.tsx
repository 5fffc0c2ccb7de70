import type { ModelOutput } from "zeropoint/models";
import { Finding } from "../../../components/Finding";
import { Value } from "../../../components/Value";
import { useCore } from "../../../core";
import { describeShape, sequence } from "../../../drawing/shape";
import { countOf } from "../../../drawing/text";
import type { ModelForm } from "../fields";
import { Name } from "../Name";
import type { WholeRun } from "../worker/wholeRuns";
import { titleOfEngine } from "./engines";

const MOST_SCORES = 3;
const MOST_OUTPUTS = 4;

export const elementsOf = (output: ModelOutput) =>
  "codes" in output ? output.codes : output.values;

export function ElementValue({
  output,
  value = NaN,
}: {
  output: ModelOutput;
  value: number | undefined;
}) {
  return output.dtype === "float32" ? (
    <Value value={value} kind="real" />
  ) : (
    <Value value={value} precision="integer" kind="integer" />
  );
}

/** One row is most often a score for each class, so its greatest are named. */
function Output({ output }: { output: ModelOutput }) {
  const values = elementsOf(output);
  const scoreOf = (index = 0) => values[index] ?? 0;
  const ranked =
    output.shape.at(-1) === values.length
      ? sequence(0, values.length).sort((a, b) => scoreOf(b) - scoreOf(a))
      : [];
  // Those that share the least score have no order.
  const best = ranked
    .slice(0, MOST_SCORES)
    .filter((index, rank) => rank === 0 || scoreOf(index) > scoreOf(ranked.at(-1)));
  return (
    <p>
      <Name>{output.name}</Name> ({output.dtype}, {describeShape(output.shape)})
      {best.map((index, rank) => (
        <span key={rank}>
          {rank === 0 ? " is greatest at index " : ", then "}
          {rank === 0 ? <output aria-label="prediction">{index}</output> : index} with{" "}
          <ElementValue output={output} value={values[index]} />
        </span>
      ))}
      .
    </p>
  );
}

interface VerdictProps {
  form: ModelForm;
  run: WholeRun;
  onShow(layer: string, cell: string): void;
}

function Comparison({ form, run: { comparison }, onShow }: VerdictProps) {
  const zp = useCore();
  if (!comparison) return null;
  const { other, firstDifference: first, differences, summary, diagnosis } = comparison;
  const subject =
    other === "engine" ? titleOfEngine(zp, form.values.against) : "the model without its edits";
  return (
    <div class="model-comparison">
      <p role="status">
        {other === "dump"
          ? summary
          : first
            ? `It first parts from ${subject} in ${first.layer}, in ${countOf(first.count, "element")}. In all, ${countOf(differences.length, "layer")} of the graph ${differences.length === 1 ? "is" : "are"} marked.`
            : `Every layer’s output is the same as in ${subject}.`}{" "}
        {first && !first.layer.includes(":") && !first.layer.startsWith("input_") && (
          <button
            type="button"
            class="model-link"
            onClick={() => onShow(first.layer, first.index.join(", "))}
          >
            Show the first difference
          </button>
        )}
      </p>
      {other === "dump" && (
        <Finding
          reading={{ value: diagnosis ?? undefined, stale: false }}
          onAdopt={({ like, saturatePairs }) =>
            form.set({ engine: like, saturate_pairs: saturatePairs ? "1" : "" })
          }
        />
      )}
    </div>
  );
}

/** What the run gave, how far to trust it, and where it parts from another. */
export function Verdict(props: VerdictProps) {
  const zp = useCore();
  const { run } = props;
  const { like, exact, outputs, comparison } = run;
  return (
    <section class="card model-verdict" aria-label="The result" data-part="result">
      <p class="eyebrow">
        {titleOfEngine(zp, like)} · {exact ? "to the bit" : "not exact"}
        {run.isExample && " · on an example of stripes"}
      </p>
      {outputs.slice(0, MOST_OUTPUTS).map((output) => (
        <Output key={output.name} output={output} />
      ))}
      {outputs.length > MOST_OUTPUTS && (
        <p class="note">The graph has its {outputs.length - MOST_OUTPUTS} other outputs.</p>
      )}
      <Comparison {...props} />
      {[...new Set([...run.notes, ...(comparison?.notes ?? [])])].map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
    </section>
  );
}
