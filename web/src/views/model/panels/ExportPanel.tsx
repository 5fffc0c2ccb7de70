import { useState } from "preact/hooks";
import type { ExportFormat, ExportOptions, ExportReport, ModelLayer } from "zeropoint/models";
import { Section } from "../../../components/Essay";
import { Pager, usePage } from "../../../components/Pager";
import { describeShape } from "../../../drawing/shape";
import { countOf } from "../../../drawing/text";
import type { FieldReader } from "../../../form/FieldReader";
import { SelectField, SwitchField } from "../../../form/Fields";
import { useReading } from "../../../form/useReading";
import { derivedName, download } from "../../../components/download";
import { type ModelField, type ModelForm, OVERRIDES } from "../fields";
import { kindOf } from "../grid/useStored";
import { Lacking, useLacking } from "../layer/Lacking";
import { readRule, readRun } from "../layer/readRun";
import { ModelRuleField } from "../layer/RunControls";
import { Name } from "../Name";
import { Problem } from "../Problem";
import { useAction, useSession } from "../session";

const ARRAYS_PER_PAGE = 12;

const FORMATS: Record<ExportFormat, string> = {
  npz: "NumPy (.npz)",
  safetensors: "safetensors",
  json: "JSON",
  csv: "CSV",
  h: "C header (.h)",
  hex: "Hex, for $readmemh",
};

function readExport(read: FieldReader<ModelField>, layer: ModelLayer | undefined): ExportOptions {
  const format = read.choice("format", Object.keys(FORMATS) as ExportFormat[]);
  const shared = { format, dequantize: read.flag("dequantize") };
  if (read.choice("scope", ["all", "layer"]) === "all" || !layer) {
    return { ...shared, ...readRule(read) };
  }
  const { options, input, seed } = readRun(read, layer);
  return { ...shared, ...options, layer: layer.name, input, seed };
}

export function ExportPanel({ form, layer }: { form: ModelForm; layer: ModelLayer | undefined }) {
  const { source } = useSession().state;
  const { value: options, stale } = useReading(form, (read) => readExport(read, layer));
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
  const ownFields = ["format", "scope", "like", "dequantize", ...lacking];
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
      </div>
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

function Written({ name, report: { arrays, notes } }: { name: string; report: ExportReport }) {
  const page = usePage(arrays.length, ARRAYS_PER_PAGE);
  return (
    <div class="model-written">
      <p role="status">
        Wrote {countOf(arrays.length, "array")} to <strong>{name}</strong>.
      </p>
      {notes.length > 0 && (
        <ul class="note model-notes" tabindex={0} aria-label="Notes on the export">
          {notes.map((note, position) => (
            <li key={position}>{note}</li>
          ))}
        </ul>
      )}
      <table class="model-table" aria-label="Exported arrays">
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
