import type { Dispatch, StateUpdater } from "preact/hooks";
import type { QuantizeModelOptions, QuantizeModelReport } from "zeropoint/models";
import { derivedName, download } from "../../../components/download";
import { Section } from "../../../components/Essay";
import { useCore } from "../../../core";
import { countOf, decibels } from "../../../drawing/text";
import type { FieldReader } from "../../../form/FieldReader";
import { SelectField, SwitchField } from "../../../form/Fields";
import { useReading } from "../../../form/useReading";
import type { ModelField, ModelForm } from "../fields";
import { Notes } from "../Notes";
import { Problem } from "../Problem";
import { readSamples, SampleFile, sampleFile } from "../SampleFiles";
import { useAction, useSession } from "../session";
import { Ranking } from "./Ranking";
import "../faults/faults.css";

/** What no link can hold. It outlives a look at another panel. */
export interface QuantizeState {
  data?: File | undefined;
  result?: { report: QuantizeModelReport; file: Blob; settings: string };
}

const METHODS = ["min-max", "moving-average", "percentile", "histogram"] as const;

const TARGETS = {
  uint8: "ONNX Runtime, uint8",
  int8: "ONNX Runtime, int8",
  tensorrt: "TensorRT, by its documentation",
};

/** A layer's name may hold any punctuation, so the link has them as JSON. */
function readSkipped(read: FieldReader<ModelField>): string[] {
  if (read.isBlank("skip")) return [];
  const names = read.blame("skip", (): unknown => JSON.parse(read.text("skip")));
  return Array.isArray(names) ? names.map(String) : read.refuse("skip", "skip must be a list");
}

function readOptions(read: FieldReader<ModelField>) {
  const target = read.choice("runtime", Object.keys(TARGETS));
  return {
    ...(target === "tensorrt" ? { profile: target } : { dtype: target }),
    method: read.choice("method", METHODS),
    reduceRange: read.flag("narrow_weights"),
    skip: readSkipped(read),
  } satisfies QuantizeModelOptions;
}

interface QuantizePanelProps {
  form: ModelForm;
  quantized: QuantizeState;
  setQuantized: Dispatch<StateUpdater<QuantizeState>>;
}

export function QuantizePanel({ form, quantized, setQuantized }: QuantizePanelProps) {
  const zp = useCore();
  const { state, work } = useSession();
  const { value: options, stale } = useReading(form, readOptions);
  const { problem, start } = useAction();
  const change = (patch: QuantizeState) => setQuantized((before) => ({ ...before, ...patch }));
  const { data, result } = quantized;
  const hasOwnDigits = state.source.key.startsWith("digits") && !data;
  const settings = JSON.stringify([options, data?.name, data?.lastModified]);
  const skip = options?.skip ?? [];

  function quantize(given: QuantizeModelOptions) {
    void start(
      async (worker, model, report) => {
        const samples = await readSamples(zp, data ?? (await sampleFile("digits.npy")));
        return worker.quantizeModel(model, [samples], given, report);
      },
      (done) => change({ result: { ...done, settings } }),
    );
  }

  function toggle(layer: string) {
    const names = skip.includes(layer) ? skip.filter((name) => name !== layer) : [...skip, layer];
    form.set({ skip: names.length > 0 ? JSON.stringify(names) : "" });
  }

  return (
    <Section
      title="Which layer loses my accuracy?"
      part="quantize"
      intro="This folds the batch norms, chooses scales from your data, and writes QDQ ONNX. It then measures each layer’s error, so that the worst can stay in floats."
    >
      <div class="model-export-fields">
        <SelectField
          form={form}
          name="runtime"
          label="For"
          options={Object.entries(TARGETS).map(([value, title]) => ({ value, title }))}
        />
        <SelectField form={form} name="method" label="Calibration" options={METHODS} />
      </div>
      <SwitchField
        form={form}
        name="narrow_weights"
        label="Weights within ±64, for x86 without VNNI"
      />
      <div class="model-sample-files">
        <SampleFile name="calibration_file" file={data} onFile={(file) => change({ data: file })}>
          Open samples to calibrate on, as .npy, .npz or CSV
        </SampleFile>
        {hasOwnDigits && <p class="note">Until then, it calibrates on 64 digits.</p>}
      </div>
      <div class="model-buttons">
        <button
          type="button"
          class="primary"
          disabled={stale || !(data ?? hasOwnDigits) || work.progress !== undefined}
          onClick={() => options && quantize(options)}
        >
          Quantize the model
        </button>
        {result?.settings === settings && (
          <button
            type="button"
            onClick={() => download(result.file, derivedName(state.source.name, "int8", "onnx"))}
          >
            Download it as ONNX
          </button>
        )}
      </div>
      <Problem>{form.feedback.skip?.problem ?? problem}</Problem>
      {result && (
        <div class="model-findings">
          <p role="status">
            Calibrated on {countOf(result.report.samples, "sample")}. The outputs’ SQNR is{" "}
            {decibels(result.report.outputSqnrDb)}.
            {result.settings !== settings && (
              <strong> The settings have changed since: quantize again.</strong>
            )}
          </p>
          <Ranking layers={result.report.layers} skip={skip} onToggle={toggle} />
          <Notes notes={result.report.notes} label="Notes on quantizing" />
        </div>
      )}
    </Section>
  );
}
