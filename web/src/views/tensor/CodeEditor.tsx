import { useState } from "preact/hooks";
import type { QuantizedTensor } from "zeropoint";
import { attempt, useCore } from "../../core";
import { FieldFeedback, useControl } from "../../form/Fields";
import "../../styles/tensor.css";

interface CodeEditorProps {
  tensor: QuantizedTensor;
  flat: number;
  /** The code's bits as the core writes them, highest first. */
  bits: string;
  onChange(code: number): void;
}

/** Sets one stored code, or flips one of its bits. */
export function CodeEditor({ tensor, flat, bits, onChange }: CodeEditorProps) {
  const zp = useCore();
  const code = tensor.codes[flat] ?? 0;
  // What was typed stays in the box for as long as the code is the one it left behind.
  const [typed, setTyped] = useState<{ text: string; code: number; problem?: string }>();
  const draft = typed?.code === code ? typed : undefined;
  const control = useControl(draft);

  function newCode(change: (alone: QuantizedTensor) => void): number {
    const alone = { ...tensor, shape: [1], codes: tensor.codes.slice(flat, flat + 1) };
    change(alone);
    return alone.codes[0] ?? 0;
  }

  function type(text: string) {
    const result = attempt(() => {
      const [value, ...others] = zp.readTensor(text).values;
      if (value === undefined || others.length > 0) throw new Error("Type one code.");
      return newCode((alone) => zp.setCode(alone, 0, value));
    });
    setTyped(result.ok ? { text, code: result.value } : { text, code, problem: result.message });
    if (result.ok) onChange(result.value);
  }

  const digits = bits.match(/[01]/g) ?? [];
  return (
    <>
      <div class="field">
        <label for={control.id}>Stored code</label>
        <input
          {...control}
          type="text"
          name="code"
          autocomplete="off"
          value={draft?.text ?? String(code)}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <FieldFeedback id={control["aria-describedby"]} feedback={draft} />
      </div>
      <fieldset class="field bits">
        <legend>Flip a bit</legend>
        {digits.map((digit, position) => {
          const bit = digits.length - 1 - position;
          return (
            <button
              key={bit}
              type="button"
              aria-label={`Bit ${bit} is ${digit}`}
              title={`Bit ${bit}`}
              aria-pressed={digit === "1"}
              onClick={() => onChange(newCode((alone) => zp.flipBit(alone, 0, bit)))}
            >
              {digit}
            </button>
          );
        })}
      </fieldset>
    </>
  );
}
