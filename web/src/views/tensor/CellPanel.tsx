import { LocalStepPlayer } from "../../components/StepPlayer";
import { useCore } from "../../core";
import { describeIndex } from "../../drawing/shape";
import { TextField } from "../../form/Fields";
import { CodeEditor } from "./CodeEditor";
import type { TensorForm } from "./fields";
import { formatEdits, type Stored } from "./readStored";

/** One element: its steps, and its code to change. */
export function CellPanel({
  form,
  stored,
  flat,
}: {
  form: TensorForm;
  stored: Stored;
  flat: number;
}) {
  const zp = useCore();
  const { source, tensor, edits } = stored;
  const options = { ...tensor, ...source.rule, index: flat };
  const wayBack = zp.explainDequantize(tensor.codes[flat] ?? 0, options);
  const edited = edits.has(flat);
  const index = describeIndex(tensor.shape, flat);

  function store(code: number) {
    const next = new Map(edits).set(flat, code);
    if (code === source.quantized.codes[flat]) next.delete(flat);
    form.set({ edits: formatEdits(next) });
  }

  return (
    <div>
      <LocalStepPlayer
        label={edited ? `Edited cell ${index}` : `Steps of cell ${index}`}
        steps={edited ? wayBack : zp.explainQuantize(source.data.values[flat] ?? 0, options)}
      />
      <div class="fields cell-tools">
        <TextField form={form} name="cell" label="Cell" placeholder="0" />
        <CodeEditor
          key={flat}
          tensor={tensor}
          flat={flat}
          bits={wayBack.find(({ id }) => id === "bits")?.result.text ?? ""}
          onChange={store}
        />
      </div>
    </div>
  );
}
