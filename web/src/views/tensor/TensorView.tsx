import type { Navigation } from "../../address/useAddress";
import { Fold, Opening, Results, Section } from "../../components/Essay";
import { Finding } from "../../components/Finding";
import { clamp } from "../../drawing/scales";
import { indexOf } from "../../drawing/shape";
import { FieldFeedback } from "../../form/Fields";
import { readCell } from "../../form/readOptions";
import { TensorField } from "../../form/TensorField";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { Calibration } from "./Calibration";
import { CellPanel } from "./CellPanel";
import { tensorSpec } from "./fields";
import { Granularity } from "./Granularity";
import { LinkedMaps } from "./LinkedMaps";
import { readQuantization } from "./readQuantization";
import { readStored } from "./readStored";
import { TensorControls } from "./TensorControls";
import { Toolbox } from "./Toolbox";

export function TensorView(navigation: Navigation) {
  const form = useForm(tensorSpec, navigation);
  const quantization = useReading(form, readQuantization);
  const source = quantization.value;
  const edited = useReading(form, (read) => source && readStored(read, source), [source]);
  const stored = edited.value;
  const stale = quantization.stale || edited.stale;
  const size = stored?.tensor.codes.length ?? 0;

  const cell = useReading(
    form,
    (read) => (stored && size > 0 ? readCell(read, stored.tensor.shape) : 0),
    [stored],
  );
  const selected = clamp(cell.value ?? 0, 0, size - 1);
  const select = (flat: number) =>
    form.set({ cell: indexOf(stored?.tensor.shape ?? [], flat).join(", ") }, { continuous: true });

  const diagnosis = useReading(
    form,
    (read) => {
      if (!source || read.isBlank("got")) return undefined;
      return read.blame("got", () => source.diagnose(read.tensor("got")));
    },
    [source],
  );

  return (
    <article>
      <Opening form={form} title="A whole tensor on one grid">
        Many <b class="real">real values</b> share a scale and a zero point, so the widest of them
        decides how coarse the <b class="integer">codes</b> are for all. Pick a cell to follow it,
        and watch where the <b class="error">error</b> goes.
      </Opening>

      {stored && (
        <Results stale={stale}>
          <LinkedMaps stored={stored} selected={selected} onSelect={select} />
        </Results>
      )}

      <div class="stage even">
        <div>
          <TensorControls form={form} />
          {!form.isDefault("edits") && (
            <div class="edits">
              <FieldFeedback feedback={form.feedback.edits} />
              <button type="button" onClick={() => form.set({ edits: "" })}>
                Undo all edited codes
              </button>
            </div>
          )}
        </div>
        {stored && size > 0 && (
          <Results stale={stale}>
            <CellPanel form={form} stored={stored} flat={selected} />
          </Results>
        )}
      </div>

      {stored && size > 0 && (
        <Results stale={stale}>
          <Section
            title="Where the grid lies"
            intro="The scale and zero point lay a grid over the data. A wide grid reaches every value but has coarse steps. A narrow one has fine steps and clips the tails. Calibration is the choice between the two."
          >
            <Calibration source={stored.source} flat={selected} />
          </Section>
          {stored.tensor.shape.length > 1 && (
            <Section
              title="Per tensor beside per channel"
              intro="With one scale, a channel of small values must use the steps that the largest channel needs. Give each channel its own and it gets the whole grid. Both maps are calibrated on your data and share one shading."
            >
              <Granularity source={stored.source} selected={selected} onSelect={select} />
            </Section>
          )}
          <Section
            title="Which rule gave my codes?"
            intro="Paste the codes that you got for this tensor. Every rule and every usual slip is tried against them. Without a given scale, each rule calibrates in its own way."
          >
            <TensorField
              form={form}
              name="got"
              label="I got"
              rows={3}
              placeholder="one code for each value"
            />
            <Finding
              reading={diagnosis}
              onAdopt={({ like, unfused }) => form.set({ like, unfused: unfused ? "1" : "" })}
            />
          </Section>
          <div class="section appendix">
            <Fold
              title="Fake quantization, packed bytes, scaling and conversion"
              form={form}
              names={["times"]}
            >
              <Toolbox form={form} stored={stored} selected={selected} onSelect={select} />
            </Fold>
          </div>
        </Results>
      )}
    </article>
  );
}
