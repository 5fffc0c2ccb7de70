import { useRef } from "preact/hooks";
import { FieldFeedback } from "../../form/Fields";
import type { TensorForm } from "./fields";

/** Undoes the edited codes, or offers those back that a change of the options has dropped. */
export function EditsBar({ form }: { form: TensorForm }) {
  const { edits, data } = form.values;
  const last = useRef<TensorForm["values"]>();
  const options = (values: TensorForm["values"]) =>
    JSON.stringify({ ...values, edits: "", cell: "" });
  if (edits) last.current = form.values;
  else if (
    last.current &&
    (last.current.data !== data || options(last.current) === options(form.values))
  )
    last.current = undefined;
  const dropped = last.current?.edits;

  if (!dropped) return null;
  return (
    <div class="edits">
      {edits ? (
        <FieldFeedback feedback={form.feedback.edits} />
      ) : (
        <p class="note" role="status">
          That change made the codes anew, without your edits.
        </p>
      )}
      <button type="button" onClick={() => form.set({ edits: edits ? "" : dropped })}>
        {edits ? "Undo all edited codes" : "Apply the edits again"}
      </button>
    </div>
  );
}
