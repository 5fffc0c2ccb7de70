import type { Step, Zeropoint } from "zeropoint";
import { LocalStepPlayer } from "../../components/StepPlayer";
import { Value } from "../../components/Value";
import { describeIndex } from "../../drawing/shape";
import { typeset } from "../../drawing/text";
import { useReading } from "../../form/useReading";
import { CodeEditor } from "./CodeEditor";
import type { TensorForm } from "./fields";
import { formatEdits, readEdits, type Stored } from "./readStored";

/** One element's way to its code, and the way back from the code that is stored. */
export interface Cell {
  flat: number;
  index: string;
  edited: boolean;
  wayIn: Step[];
  wayBack: Step[];
}

export function traceCell(
  zp: Zeropoint,
  { data, tensor, rule, edits }: Stored,
  flat: number,
): Cell {
  const options = { ...tensor, ...rule, index: flat };
  return {
    flat,
    index: describeIndex(tensor.shape, flat),
    edited: edits.has(flat),
    wayIn: zp.explainQuantize(data.values[flat] ?? 0, options),
    wayBack: zp.explainDequantize(tensor.codes[flat] ?? 0, options),
  };
}

export function CellSteps({ cell }: { cell: Cell }) {
  const { index, edited, wayIn, wayBack } = cell;
  return (
    <LocalStepPlayer
      label={edited ? `Edited cell ${index}` : `Steps of cell ${index}`}
      steps={edited ? wayBack : wayIn}
    />
  );
}

/** The selected cell in a sentence, beside its code to change. */
export function CellPanel({
  form,
  stored,
  cell,
}: {
  form: TensorForm;
  stored: Stored;
  cell: Cell;
}) {
  const { data, tensor, errors } = stored;
  // The link is ahead of the worker, and a second edit must build on the first.
  const edits = useReading(form, readEdits).value ?? stored.edits;
  const { flat, wayIn, wayBack } = cell;
  const resultOf = (steps: Step[], id: string) => steps.find((step) => step.id === id)?.result;
  const clamped = !cell.edited && wayIn.some(({ event }) => event === "clamped");

  function store(code: number) {
    const next = new Map(edits).set(flat, code);
    if (code === resultOf(wayIn, "clamp")?.value) next.delete(flat);
    form.set({ edits: formatEdits(next) });
  }

  return (
    <div class="cell-panel" data-part="edit">
      <p class="cell-sentence">
        Cell {cell.index} holds <Value value={data.values[flat] ?? 0} kind="real" />. It is{" "}
        {cell.edited ? "edited to" : clamped ? "clamped to" : "stored as"}{" "}
        <b class="integer">{typeset(String(tensor.codes[flat]))}</b>, which reads back as{" "}
        <Value value={resultOf(wayBack, "dequantize")?.value ?? 0} kind="real" />: an error of{" "}
        <Value value={errors.values[flat] ?? 0} kind="error" />.
      </p>
      <div class="fields cell-tools">
        <CodeEditor
          key={flat}
          tensor={tensor}
          code={edits.get(flat) ?? resultOf(wayIn, "clamp")?.value ?? 0}
          onChange={store}
        />
      </div>
    </div>
  );
}
