import { useState } from "preact/hooks";
import {
  findLocalData,
  holdLocally,
  isLocalToken,
  LONGEST_LINKED_TEXT,
} from "../address/localData";
import { messageOf } from "../core";
import { FieldFeedback, type FieldProps, setField, useControl } from "./Fields";

/** A text box grows sluggish beyond this, so a longer paste is treated as a file. */
const LONGEST_SHOWN_TEXT = 100_000;

/** A tensor that is typed, pasted, dropped or picked. */
export function TensorField<Name extends string>(
  props: FieldProps<Name> & { rows?: number; placeholder?: string },
) {
  const { form, name, rows = 5 } = props;
  const [hovering, setHovering] = useState(false);
  const [fileProblem, setFileProblem] = useState<string>();
  const feedback = fileProblem ? { problem: fileProblem } : form.feedback[name];
  const control = useControl(feedback);

  const value = form.values[name];
  const local = isLocalToken(value) ? findLocalData(value) : undefined;
  const localText = typeof local?.content === "string" && !local.name ? local.content : "";

  function acceptText(text: string) {
    setFileProblem(undefined);
    const title = text.length > LONGEST_SHOWN_TEXT ? "The pasted text" : undefined;
    const fits = text.length <= LONGEST_LINKED_TEXT;
    setField(form, name, fits ? text : holdLocally({ content: text, name: title }), true);
  }

  async function acceptFile(file: File | undefined) {
    if (!file) return;
    try {
      const content = new Uint8Array(await file.arrayBuffer());
      setFileProblem(undefined);
      setField(form, name, holdLocally({ content, name: file.name }));
    } catch (error) {
      setFileProblem(`${file.name} could not be read: ${messageOf(error)}`);
    }
  }

  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length <= LONGEST_SHOWN_TEXT) return;
    event.preventDefault();
    acceptText(text);
  }

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setHovering(true);
  }

  function onDrop(event: DragEvent) {
    setHovering(false);
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    void acceptFile(file);
  }

  return (
    <div
      class={`field tensor-field ${hovering ? "hovering" : ""}`}
      onDragOver={onDragOver}
      onDragLeave={() => setHovering(false)}
      onDrop={onDrop}
    >
      <div class="field-heading">
        <label for={control.id}>{props.label}</label>
        <label class="file-picker">
          Drop or open a file
          <input
            type="file"
            name={`${name}_file`}
            class="visually-hidden"
            onChange={({ currentTarget: picker }) => {
              // Clearing it lets the same file be picked again after it has changed.
              void acceptFile(picker.files?.[0]).then(() => (picker.value = ""));
            }}
          />
        </label>
      </div>
      <textarea
        {...control}
        name={name}
        rows={rows}
        wrap="off"
        autocapitalize="off"
        spellcheck={false}
        placeholder={
          local?.name
            ? `${local.name} ${feedback?.problem ? "was refused" : "is loaded"}. Type to replace it.`
            : props.placeholder
        }
        value={isLocalToken(value) ? localText : value}
        onInput={(event) => acceptText(event.currentTarget.value)}
        onPaste={onPaste}
      />
      {local && (
        <p class="note">
          {local.name ? `${local.name} stays in this tab` : "This is too large for a link"}, so the
          link leaves it out.
        </p>
      )}
      <FieldFeedback id={control["aria-describedby"]} feedback={feedback} />
    </div>
  );
}
