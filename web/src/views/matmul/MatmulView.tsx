import { useMemo } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results, Section } from "../../components/Essay";
import { Finding } from "../../components/Finding";
import { LocalStepPlayer } from "../../components/StepPlayer";
import { clamp } from "../../drawing/scales";
import { describeIndex, indexOf } from "../../drawing/shape";
import { SelectField, SwitchField, TextField } from "../../form/Fields";
import { readCell } from "../../form/readOptions";
import { TensorField } from "../../form/TensorField";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { matmulSpec } from "./fields";
import { Lanes } from "./Lanes";
import { MatmulControls } from "./MatmulControls";
import { Operands } from "./Operands";
import { readOperation } from "./readOperation";
import { Terms } from "./Terms";
import { Verdict } from "./Verdict";

const STAGES = [
  { value: "output", title: "the output" },
  { value: "accumulator", title: "the int32 accumulator" },
];

export function MatmulView(navigation: Navigation) {
  const form = useForm(matmulSpec, navigation);
  const { value: operation, stale } = useReading(form, readOperation);
  const shape = operation?.floatAnswer.shape ?? [];
  const size = operation?.output.values.length ?? 0;

  const cell = useReading(form, (read) => (size > 0 ? readCell(read, shape) : 0), [operation]);
  const selected = clamp(cell.value ?? 0, 0, size - 1);
  const trace = useMemo(
    () => (size > 0 ? operation?.explain(selected, operation.saturatePairs) : undefined),
    [operation, selected],
  );
  const diagnosis = useReading(
    form,
    (read) => {
      if (!operation || !trace || read.isBlank("got")) return undefined;
      const early = read.choice("got_is", ["output", "accumulator"]) === "accumulator";
      const diagnose = (early && operation.diagnoseAccumulators) || operation.diagnose;
      return read.blame("got", () => diagnose(read.tensor("got"), selected));
    },
    [operation, selected],
  );
  const index = describeIndex(shape, selected);

  return (
    <article>
      <Opening form={form} title="Multiplying matrices in integers">
        Quantize two <b class="real">real matrices</b> and their product needs only{" "}
        <b class="integer">integer</b> multiplies and adds, with one rescaling at the end. Pick an
        output to trace it to the bit, and to see its <b class="error">error</b>.
      </Opening>

      {operation && (
        <Results stale={stale}>
          <div class="card">
            <Operands
              operation={operation}
              selected={selected}
              onSelect={(flat) =>
                form.set({ cell: indexOf(shape, flat).join(", ") }, { continuous: true })
              }
            />
            {trace && <Verdict operation={operation} flat={selected} />}
          </div>
        </Results>
      )}

      <div class="stage even">
        <div>
          <MatmulControls form={form} />
          {trace && (
            <Results stale={stale}>
              <Terms label={`Products of output ${index}`} terms={trace.terms} />
            </Results>
          )}
        </div>
        {trace && (
          <Results stale={stale}>
            <LocalStepPlayer label={`Steps of output ${index}`} steps={trace.steps} />
            <div class="fields cell-tools">
              <TextField form={form} name="cell" label="Traced output" placeholder="0" />
            </div>
          </Results>
        )}
      </div>

      <Section
        title="Inside the SIMD lanes"
        intro={
          <>
            An x86 processor without VNNI adds each two neighbouring products in a 16-bit lane, and
            a sum that does not fit is clipped. That is why <code>reduce_range</code> exists: inputs
            up to 127 can never overflow a lane. The kernels here are exact unless you ask.
          </>
        }
      >
        <SwitchField
          form={form}
          name="saturate_pairs"
          label="Saturate pairs, as x86 without VNNI does"
        />
        {operation && trace && (
          <Results stale={stale}>
            <Lanes operation={operation} flat={selected} />
          </Results>
        )}
      </Section>

      {operation && trace && (
        <Results stale={stale}>
          <Section
            title="Which rule gave my number?"
            intro="Redid a layer by hand and came out one off? Type what you got. Every rule is tried, with and without saturating pairs and fused multiply-add, and so are the usual slips."
          >
            <TensorField
              form={form}
              name="got"
              label="I got"
              rows={2}
              placeholder={
                operation.output.kind === "floats"
                  ? "the whole output"
                  : `output ${index}, or the whole output`
              }
            />
            {(operation.diagnoseAccumulators || form.feedback.got_is) && (
              <div class="pair">
                <SelectField form={form} name="got_is" label="That is" options={STAGES} />
              </div>
            )}
            <Finding
              reading={diagnosis}
              onAdopt={({ like, unfused, saturatePairs }) =>
                form.set({
                  like,
                  unfused: unfused ? "1" : "",
                  saturate_pairs: saturatePairs ? "1" : "",
                })
              }
            />
          </Section>
        </Results>
      )}
    </article>
  );
}
