import type { Dispatch, StateUpdater } from "preact/hooks";
import type { FaultOptions } from "zeropoint/models";
import { Section } from "../../../components/Essay";
import { useCore } from "../../../core";
import type { FieldReader } from "../../../form/FieldReader";
import { SelectField, SwitchField, TextField } from "../../../form/Fields";
import { useReading } from "../../../form/useReading";
import type { ModelField, ModelForm } from "../fields";
import { Problem } from "../Problem";
import { ENGINES } from "../run/engines";
import { OrderField } from "../run/OrderField";
import { readSamples, readText, SampleFile, sampleFile } from "../SampleFiles";
import { useAction, useSession } from "../session";
import type { CampaignPart } from "../worker/campaigns";
import { Findings } from "./Findings";
import "./faults.css";

/** What no link can hold. It outlives a look at another panel. */
export interface FaultsState {
  inputs?: File | undefined;
  labels?: File | undefined;
  part?: CampaignPart & { settings: string };
}

const TARGETS = ["weights", "biases", "scales", "zero_points", "activations", "all"].map(
  (value) => ({ value, title: value.replace("_", " ") }),
);

const KINDS = [
  { value: "", title: "is inverted" },
  { value: "0", title: "is stuck at 0" },
  { value: "1", title: "is stuck at 1" },
];

function readOptions(read: FieldReader<ModelField>): FaultOptions {
  return {
    like: read.text("engine") || undefined,
    order: read.text("order").trim(),
    saturatePairs: read.flag("saturate_pairs"),
    target: read.text("target"),
    stuckAt: read.optionalNumber("stuck_at"),
    trials: read.number("trials"),
    bitErrorRate: read.optionalNumber("bit_error_rate"),
    seed: read.optionalNumber("fault_seed"),
  };
}

interface FaultsPanelProps {
  form: ModelForm;
  faults: FaultsState;
  setFaults: Dispatch<StateUpdater<FaultsState>>;
}

export function FaultsPanel({ form, faults, setFaults }: FaultsPanelProps) {
  const zp = useCore();
  const { state, work } = useSession();
  const { value: options, stale } = useReading(form, readOptions);
  const { problem, start } = useAction();
  const change = (patch: FaultsState) => setFaults((before) => ({ ...before, ...patch }));
  const hasOwnDigits = state.source.key.startsWith("digits") && !faults.inputs;
  const settings = JSON.stringify([options, faults.inputs?.name, faults.labels?.name, state.edits]);

  function run(given: FaultOptions) {
    void start(
      async (worker, model, report) => {
        const inputs = hasOwnDigits ? await sampleFile("digits.npy") : faults.inputs;
        const labels = faults.labels ?? (hasOwnDigits ? await sampleFile("labels.csv") : undefined);
        await worker.startCampaign(model, {
          options: { ...given, labels: labels && (await readText(zp, labels)).values },
          data: inputs ? [await readSamples(zp, inputs)] : [],
        });
        for (let isComplete = false; !isComplete;) {
          const part = await worker.advanceCampaign(model);
          change({ part: { ...part, settings } });
          report(part.report.trials.length / part.report.planned);
          isComplete = part.report.complete;
        }
      },
      () => undefined,
    );
  }

  return (
    <Section
      title="Which bits matter?"
      part="faults"
      intro="Each trial makes one bit faulty, and runs every input through whatever that reaches. With a bit error rate, each trial has many. Cancel keeps the trials that are finished."
    >
      <div class="model-export-fields">
        <SelectField form={form} name="target" label="Faults in" options={TARGETS} />
        <SelectField form={form} name="stuck_at" label="A faulty bit" options={KINDS} />
        <SelectField
          form={form}
          name="engine"
          label="Engine"
          options={[{ value: "", title: "The usual one" }, ...ENGINES]}
        />
        <TextField form={form} name="trials" label="Trials for each tensor and bit" />
        <TextField
          form={form}
          name="bit_error_rate"
          label="Bit error rate"
          placeholder="Blank: single faults"
        />
        <TextField form={form} name="fault_seed" label="Seed" placeholder="0" />
      </div>
      <OrderField form={form} />
      <SwitchField
        form={form}
        name="saturate_pairs"
        label="Saturate pairs, as x86 without VNNI does"
      />
      <div class="model-sample-files">
        <SampleFile name="inputs_file" file={faults.inputs} onFile={(inputs) => change({ inputs })}>
          Open your inputs, as .npy, .npz or CSV
        </SampleFile>
        <SampleFile name="labels_file" file={faults.labels} onFile={(labels) => change({ labels })}>
          Open their labels, for accuracy
        </SampleFile>
        {!faults.inputs && (
          <p class="note">
            {hasOwnDigits
              ? "Until then, 64 labelled digits run."
              : "Until then, one input of stripes runs, which says little of real ones."}
          </p>
        )}
      </div>
      <div class="model-buttons">
        <button
          type="button"
          class="primary"
          disabled={stale || work.progress !== undefined}
          onClick={() => options && run(options)}
        >
          Run the campaign
        </button>
      </div>
      <Problem>{problem}</Problem>
      {faults.part && (
        <Findings part={faults.part} isOutdated={faults.part.settings !== settings} />
      )}
    </Section>
  );
}
