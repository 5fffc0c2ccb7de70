import { useState } from "preact/hooks";
import type {
  ExportFormat,
  ExportOptions,
  ExportReport,
  GraphValue,
  ModelLayer,
} from "zeropoint/models";
import { Section } from "../../../components/Essay";
import { Pager, usePage } from "../../../components/Pager";
import { describeShape } from "../../../drawing/shape";
import { countOf } from "../../../drawing/text";
import type { FieldReader } from "../../../form/FieldReader";
import { SelectField, SwitchField, TextField } from "../../../form/Fields";
import { useReading } from "../../../form/useReading";
import { derivedName, download } from "../../../components/download";
import { type ModelField, type ModelForm, OVERRIDES } from "../fields";
import { kindOf } from "../grid/useStored";
import { Lacking, useLacking } from "../layer/Lacking";
import { readRule, readRun } from "../layer/readRun";
import { ModelRuleField } from "../layer/RunControls";
import { Name } from "../Name";
import { Notes } from "../Notes";
import { Problem } from "../Problem";
import { OrderField } from "../run/OrderField";
import { readInput } from "../run/useWholeRun";
import { useAction, useSession } from "../session";
import { inputsOf } from "../worker/exampleInputs";
import { PortCosts } from "./PortCosts";

const ARRAYS_PER_PAGE = 12;

const FORMATS: Record<ExportFormat, string> = {
  npz: "NumPy (.npz)",
  safetensors: "safetensors",
  json: "JSON",
  csv: "CSV",
  h: "C header (.h)",
  hex: "Hex, for $readmemh",
  c: "The whole model in C (.c)",
  onnx: "The whole model as QDQ ONNX",
};

/** The Run tab's input and engine, so that the vectors are those that it shows. */
function readWholeRun(read: FieldReader<ModelField>, input: GraphValue | undefined): ExportOptions {
  const engine = read.text("engine");
  return {
    ...(engine && read.isBlank("like") ? { like: engine } : {}),
    order: read.text("order").trim(),
    inputs: readInput(read, input),
    multiplierBits: read.optionalNumber("multiplier_bits"),
  };
}

function readExport(
  read: FieldReader<ModelField>,
  layer: ModelLayer | undefined,
  input: GraphValue | undefined,
): ExportOptions {
  const format = read.choice("format", Object.keys(FORMATS) as ExportFormat[]);
  const shared = { format, dequantize: read.flag("dequantize") };
  if (read.choice("scope", ["all", "layer"]) === "all" || !layer) {
    // A plain list of real values has no run through the whole model.
    return {
      ...shared,
      ...readRule(read),
      ...(shared.dequantize ? {} : readWholeRun(read, input)),
    };
  }
  const { options, input: codes, seed } = readRun(read, layer);
  return { ...shared, ...options, layer: layer.name, input: codes, seed };
}

export function ExportPanel({ form, layer }: { form: ModelForm; layer: ModelLayer | undefined }) {
  const {
    state: { source },
    model,
  } = useSession();
  const [input] = model.graph ? inputsOf(model.graph) : [];
  const { value: options, stale } = useReading(form, (read) => readExport(read, layer, input));
  const lacking = useLacking(layer);
  const { problem, start } = useAction();
  const [written, setWritten] = useState<{ name: string; report: ExportReport }>();

  function write(options: ExportOptions) {
    const name = derivedName(source.name, options.layer ?? "export", options.format);
    setWritten(undefined);
    void start(
      (worker, state) => worker.export(state, options),
      ({ file, report }) => {
        download(file, name);
        setWritten({ name, report });
      },
    );
  }

  const scopes = [
    { value: "all", title: "The whole model" },
    ...(layer ? [{ value: "layer", title: `Only ${layer.name}` }] : []),
  ];
  const fromLayerPanel = (
    [
      "saturate_pairs",
      "unfused",
      ...(options?.layer ? ([...OVERRIDES, "input", "seed"] as const) : []),
    ] as const
  ).filter((name) => !form.isDefault(name) && !lacking.some((asked) => asked === name));
  const ownFields = ["format", "scope", "like", "dequantize", "multiplier_bits", ...lacking];
  const [, elsewhere] =
    Object.entries(form.feedback).find(
      ([name, { problem }]) => problem && !ownFields.includes(name),
    ) ?? [];
  return (
    <Section
      title="Get the integers out"
      part="export"
      intro="Codes, scales, zero points and biases, with your edits. Where a layer’s input scale is known, the chosen rule’s rescaling constants come too, and golden vectors for a test bench."
    >
      <div class="model-export-fields">
        <SelectField form={form} name="scope" label="What" options={scopes} />
        <SelectField
          form={form}
          name="format"
          label="Format"
          options={Object.entries(FORMATS).map(([value, title]) => ({ value, title }))}
        />
        <ModelRuleField form={form} />
        {form.values.scope === "all" && (
          <TextField
            form={form}
            name="multiplier_bits"
            label="Bits of an integer port’s multipliers"
            placeholder="Blank: the engine’s own"
          />
        )}
      </div>
      {form.values.scope === "all" && <OrderField form={form} />}
      {options?.inputs && (
        <p class="note">The vectors through the whole model start from the Run tab’s input.</p>
      )}
      <SwitchField
        form={form}
        name="dequantize"
        label="Real values in place of the weights’ codes"
      />
      {layer && form.values.scope === "layer" && (
        <Lacking
          form={form}
          layer={layer}
          names={lacking}
          purpose="For constants and golden vectors"
        />
      )}
      {fromLayerPanel.length > 0 && (
        <p class="note">
          These settings of the Layer tab change the export:{" "}
          {fromLayerPanel.join(", ").replaceAll("_", " ")}.{" "}
          <button
            type="button"
            class="model-link"
            onClick={() => form.set(Object.fromEntries(fromLayerPanel.map((name) => [name, ""])))}
          >
            Clear them
          </button>
        </p>
      )}
      <div class="model-buttons">
        <button
          type="button"
          class="primary"
          disabled={stale}
          onClick={() => options && write(options)}
        >
          Download the export
        </button>
      </div>
      <Problem>{stale ? elsewhere?.problem : problem}</Problem>
      {written && <Written {...written} />}
    </Section>
  );
}

function Written({ name, report }: { name: string; report: ExportReport }) {
  const { arrays, notes, portCosts } = report;
  const page = usePage(arrays.length, ARRAYS_PER_PAGE);
  return (
    <div class="model-written">
      <p role="status">
        Wrote {arrays.length > 0 ? countOf(arrays.length, "array") : "the model"} to{" "}
        <strong>{name}</strong>.
      </p>
      <Notes notes={notes} label="Notes on the export" />
      <PortCosts costs={portCosts} />
      <table class="model-table" aria-label="Exported arrays" hidden={arrays.length === 0}>
        <thead>
          <tr>
            <th scope="col">name</th>
            <th scope="col">type</th>
            <th scope="col">shape</th>
          </tr>
        </thead>
        <tbody>
          {arrays.slice(page.first, page.end).map((array) => (
            <tr key={array.name}>
              <th scope="row" class="model-wrapping">
                <Name>{array.name}</Name>
              </th>
              <td class={kindOf(array)}>{array.dtype}</td>
              <td class="model-shape">{describeShape(array.shape)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager page={page} noun="arrays" />
    </div>
  );
}
