import { Results, Section } from "../../components/Essay";
import { Finding, type Found } from "../../components/Finding";
import { CopyCode } from "../../copy/CopyCode";
import { SelectField, SwitchField } from "../../form/Fields";
import { TensorField } from "../../form/TensorField";
import type { JobReading } from "../../work/useRunner";
import { Derivation } from "./Derivation";
import { type MatmulForm, OVERFLOWING } from "./fields";
import type { Shown, Traced } from "./jobs";
import { Lanes } from "./Lanes";
import { Multiplier } from "./Multiplier";

const STAGES = [
  { value: "output", title: "the output" },
  { value: "accumulator", title: "the int32 accumulator" },
];

interface SectionsProps {
  form: MatmulForm;
  shown: Shown | undefined;
  traced: Traced | undefined;
  diagnosis: JobReading<Found | undefined>;
  stale: boolean;
}

/** The essay below the first picture. */
export function MatmulSections({ form, shown, traced, diagnosis, stale }: SectionsProps) {
  const { op, inputs } = form.values;
  const overflowing = form.examples.find(({ title }) => title === OVERFLOWING);
  return (
    <>
      {traced && (
        <Results stale={stale}>
          <Section
            part="derivation"
            title="Where the floats went"
            intro={`Once the matrices are codes, a little algebra moves every float out of the sum, and the sum that is left is exact. The numbers under the terms are those of output ${traced.index}.`}
          >
            <Derivation steps={traced.steps} />
          </Section>
          {traced.rescaling && (
            <Section
              part="rescale"
              title="Multiplier and shift"
              intro={
                <>
                  One float is left: the ratio <var>m</var> that turns the accumulator into steps of
                  the output. A processor without floats writes it in binary. The zeros after the
                  point become a shift, and the next 31 digits an integer to multiply by.
                </>
              }
            >
              {traced.rescaling.ok ? (
                <Multiplier rescaling={traced.rescaling.value} />
              ) : (
                <p class="note">{traced.rescaling.message}</p>
              )}
            </Section>
          )}
        </Results>
      )}

      <Section
        part="lanes"
        title="Inside the SIMD lanes"
        intro={
          <>
            An x86 processor without VNNI adds each two neighbouring products in a 16-bit lane, and
            a sum that does not fit is clipped. That is why <code>reduce_range</code> exists: inputs
            up to 127 can never overflow a lane. The kernels here are exact unless you ask.
          </>
        }
      >
        {traced && (
          <Results stale={stale}>
            <Lanes
              paired={traced.paired}
              saturating={traced.saturatePairs}
              overflowLink={overflowing?.current ? undefined : overflowing?.link}
            />
          </Results>
        )}
        <div class="fields">
          <SwitchField
            form={form}
            name="saturate_pairs"
            label="Saturate pairs, as x86 without VNNI does"
          />
          {(inputs !== "codes" || op === "dynamic") && (
            <SwitchField
              form={form}
              name="reduce_range"
              label="reduce_range: calibrate the input to 7 bits"
            />
          )}
        </div>
      </Section>

      {shown && traced && (
        <Results stale={stale}>
          <Section
            part="diagnosis"
            title="Which rule gave my number?"
            intro="Redid a layer by hand and came out one off? Type what you got. Every rule is tried, with and without saturating pairs and fused multiply-add, and so are the usual slips."
          >
            <TensorField
              form={form}
              name="got"
              label="I got"
              rows={2}
              placeholder={
                shown.output.kind === "floats"
                  ? "the whole output"
                  : `output ${traced.index}, or the whole output`
              }
            />
            {(shown.hasAccumulators || form.feedback.got_is) && (
              <div class="pair">
                <SelectField form={form} name="got_is" label="That is" options={STAGES} />
              </div>
            )}
            <Finding
              reading={{ value: diagnosis.value, stale: !diagnosis.ready }}
              onAdopt={({ like, unfused, saturatePairs }) =>
                form.set({
                  like,
                  unfused: unfused ? "1" : "",
                  saturate_pairs: saturatePairs ? "1" : "",
                })
              }
            />
          </Section>
          <Section
            part="code"
            title="Take it with you"
            intro="This example as a whole program, which prints the same output. The scales and zero points are written out as the page chose them."
          >
            <CopyCode example={shown.example} />
          </Section>
        </Results>
      )}
    </>
  );
}
