import type { ComponentChildren } from "preact";
import type { ModelTensor } from "zeropoint/models";
import { StepList } from "../../components/StepList";
import { Value } from "../../components/Value";
import { attempt, useCore } from "../../core";
import { describeIndex, indexOf } from "../../drawing/shape";
import { TextField } from "../../form/Fields";
import type { Patch } from "../../form/useForm";
import { CodeEditor } from "../tensor/CodeEditor";
import { formatEdits } from "./edits";
import type { ModelField, ModelForm } from "./fields";
import { kindOf, type Stored } from "./grid/useStored";
import { SaveButton } from "./SaveButton";
import { useSession } from "./session";

interface ElementEditorProps {
  form: ModelForm;
  stored: Stored;
  noun: string;
  /** The field that holds the element's index. */
  field: ModelField;
  /** Fields that are written into the link along with an edit. */
  pinned?: Patch<ModelField>;
  /** What the edits did, beyond this element. */
  children?: ComponentChildren;
}

/** A packed code of 3, 5 or 6 bits is edited within a byte. */
function codeDtypeOf({ dtype, packing }: ModelTensor): string {
  if (!packing) return dtype;
  const { codes, codeBits } = packing;
  return `${codes.min < 0 ? "int" : "uint"}${[2, 4].includes(codeBits) ? codeBits : 8}`;
}

/** One stored element: what it stands for, and the means to change it. */
export function ElementEditor({ form, stored, noun, field, pinned, children }: ElementEditorProps) {
  const zp = useCore();
  const { model, state } = useSession();
  const { tensor, near, changes, problem } = stored;
  if (!near || problem) return null;

  const { flat, params, decoding } = near;
  const index = indexOf(tensor.shape, flat);
  const name = describeIndex(tensor.shape, flat);
  const change = changes.get(flat);
  const isHere = (edit: (typeof state.edits)[number]) =>
    edit.tensor === tensor.name && edit.index.join() === index.join();
  // The link is ahead of the worker, and a second flip must build on the first.
  const pending = state.edits.findLast(isHere)?.code;
  const asCode = (code: number) =>
    attempt(() => zp.fromCodes([code], params ?? { dtype: codeDtypeOf(tensor) }));
  const value = near.values.get(flat) ?? NaN;
  const wished = asCode(pending ?? change?.oldCode ?? value);
  const element = wished.ok ? wished : asCode(value);
  const single = kindOf(tensor) === "integer" && element.ok ? element.value : undefined;
  const code = single?.codes[0] ?? value;
  const explain = (like?: string) => single && zp.explainDequantize(code, { ...single, like });
  const underRule = attempt(() => explain(model.like));
  const steps = underRule.ok ? underRule.value : explain();
  const resultOf = (id: string) => steps?.find((step) => step.id === id)?.result;
  const real = decoding?.steps.at(-1)?.result ?? (params && resultOf("dequantize"));

  function setCode(next: number | undefined) {
    const others = state.edits.filter((edit) => !isHere(edit));
    const isUndone = next === undefined || next === (change?.oldCode ?? value);
    const edits = isUndone ? others : [...others, { tensor: tensor.name, index, code: next }];
    form.set({ ...pinned, edits: formatEdits(edits) });
  }

  return (
    <div class="model-editor" data-part="edit">
      <div class="model-editor-fields">
        <TextField form={form} name={field} label={`${noun} at`} placeholder={index.join(", ")} />
        {single && !form.feedback[field]?.problem && (
          <CodeEditor
            key={flat}
            tensor={single}
            code={code}
            width={tensor.packing?.codeBits}
            onChange={setCode}
          />
        )}
      </div>
      <div class="model-editor-result">
        <p role="status">
          {noun} {name} is{" "}
          {kindOf(tensor) === "real" ? (
            <Value
              value={value}
              precision={tensor.dtype === "float64" ? "float64" : "float32"}
              kind="real"
            />
          ) : (
            <>
              {real && "code "}
              <Value value={code} precision="integer" kind="integer" />
            </>
          )}
          {real && (
            <>
              , which stands for <Value {...real} kind="real" />
            </>
          )}
          {change && pending !== undefined && (
            <>
              . It was <Value value={change.oldCode} precision="integer" kind="integer" />
              {real && (
                <>
                  , or <Value value={change.oldValue} kind="real" />
                </>
              )}
            </>
          )}
          . {children}
        </p>
        {state.edits.length > 0 && (
          <div class="model-buttons">
            <button
              type="button"
              disabled={pending === undefined}
              onClick={() => setCode(undefined)}
            >
              Undo this change
            </button>
            <SaveButton />
          </div>
        )}
      </div>
      {decoding && <StepList label={`Steps that decode ${name}`} steps={decoding.steps} />}
    </div>
  );
}
