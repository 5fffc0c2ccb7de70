import { Section } from "../../../components/Essay";
import { Finding } from "../../../components/Finding";
import { describeIndex } from "../../../drawing/shape";
import { TensorField } from "../../../form/TensorField";
import { useReading } from "../../../form/useReading";
import type { ModelForm } from "../fields";
import { Problem } from "../Problem";
import { useAnswer } from "../session";
import type { Ran } from "../worker/runs";
import type { Drill } from "./useDrill";

export function Diagnosis({ form, drill, ran }: { form: ModelForm; drill: Drill; ran: Ran }) {
  const { request, output } = drill;
  const got = useReading(form, (read) => (read.isBlank("got") ? undefined : read.codes("got")));
  const expected = got.stale || drill.stale ? undefined : got.value;
  const only = expected?.values.length === 1 ? output : undefined;
  const { value, problem } = useAnswer(
    expected && request && ((worker, state) => worker.diagnose(state, request, expected, only)),
    [ran, expected, only],
  );

  return (
    <Section
      title="Which rule gave my number?"
      part="diagnosis"
      intro="Ran this layer on this input somewhere else, and came out different? Type what you got. Every rule is tried, with and without saturating pairs, and so are the usual slips."
    >
      <TensorField
        form={form}
        name="got"
        label="I got"
        rows={2}
        placeholder={`output ${describeIndex(ran.output.shape, output)}, or all`}
      />
      <Problem>{problem}</Problem>
      <Finding
        reading={{ value, stale: !expected || problem !== undefined }}
        onAdopt={({ like, unfused, saturatePairs }) =>
          form.set({
            cell: drill.pinned.cell,
            like,
            unfused: unfused ? "1" : "",
            saturate_pairs: saturatePairs ? "1" : "",
          })
        }
      />
    </Section>
  );
}
