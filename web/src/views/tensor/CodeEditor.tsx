import { useState } from "preact/hooks";
import type { QuantizedTensor } from "zeropoint";
import { attempt, useCore } from "../../core";
import { FieldFeedback, useControl } from "../../form/Fields";
import "../../styles/tensor.css";

interface CodeEditorProps {
  tensor: QuantizedTensor;
  /** The newest that was asked for, which a large tensor may not hold yet. */
  code: number;
  /** The code's bits, where they are fewer than its dtype's. */
  width?: number;
  onChange(code: number): void;
}

/** Sets one stored code, or flips one of its bits. Typing stores nothing until Enter, or leaving. */
export function CodeEditor({ tensor, code, width = 32, onChange }: CodeEditorProps) {
  const zp = useCore();
  const [text, setText] = useState<string>();

  function newCode(change: (alone: QuantizedTensor) => void): number {
    const alone = { ...tensor, shape: [1], codes: tensor.codes.slice(0, 1).fill(code) };
    change(alone);
    return alone.codes[0] ?? 0;
  }

  const typed =
    text === undefined
      ? undefined
      : attempt(() => {
          const [value, ...others] = zp.readTensor(text).values;
          if (value === undefined || others.length > 0) throw new Error("Type one code.");
          return newCode((alone) => zp.setCode(alone, 0, value));
        });
  const feedback =
    typed && (typed.ok ? { notes: ["Enter stores it."] } : { problem: typed.message });
  const control = useControl(feedback);

  function store(next: number) {
    setText(undefined);
    onChange(next);
  }

  const steps = zp.explainDequantize(code, { dtype: tensor.dtype, scale: 1 });
  const bits = steps.find(({ id }) => id === "bits")?.result.text ?? "";
  const digits = bits.match(/[01]/g)?.slice(-width) ?? [];
  return (
    <>
      <div class="field">
        <label for={control.id}>Stored code</label>
        <input
          {...control}
          type="text"
          name="code"
          autocomplete="off"
          value={text ?? String(code)}
          onInput={(event) => setText(event.currentTarget.value)}
          onBlur={() => typed?.ok && store(typed.value)}
          onKeyDown={({ key }) => {
            if (key === "Enter" && typed?.ok) store(typed.value);
            if (key === "Escape") setText(undefined);
          }}
        />
        <FieldFeedback id={control["aria-describedby"]} feedback={feedback} />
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
              onClick={() => store(newCode((alone) => zp.flipBit(alone, 0, bit)))}
            >
              {digit}
            </button>
          );
        })}
      </fieldset>
    </>
  );
}
