import { sequence } from "../../drawing/shape";
import { FieldFeedback, SelectField } from "../../form/Fields";
import { heldOut, heldOutDigits, lastLayer, WIDTHS } from "./classifier";
import type { FaultsForm } from "./fields";
import { BLANK, Pad } from "../../components/pad/Pad";
import { Pixels } from "../../components/pad/Pixels";
import type { Digit } from "./readFaults";

const CLASSES = sequence(0, lastLayer.shape[0] ?? 0);
const WIDTH_OPTIONS = WIDTHS.map((bits) => ({ value: String(bits), title: `${bits} bits` }));

/** The next held-out digit with this label, going round. */
function nextOf(label: number, after = -1): number {
  const next = heldOut.labels.indexOf(label, after + 1);
  return next < 0 ? heldOut.labels.indexOf(label) : next;
}

export function DigitPad({ form, digit }: { form: FaultsForm; digit: Digit | undefined }) {
  return (
    <figure class="flow-stage real digit-pad">
      <figcaption>
        <strong>Digit</strong>
        <span>
          {digit?.label === undefined ? "Your drawing" : `Someone’s ${digit.label}; draw over it`}
        </span>
      </figcaption>
      <Pad
        digit={digit?.pixels ?? BLANK}
        onDraw={(drawing) => form.set({ drawing }, { continuous: true })}
      />
    </figure>
  );
}

export function DigitPicker({ form, digit }: { form: FaultsForm; digit: Digit | undefined }) {
  return (
    <div class="digit-picker">
      <fieldset class="field">
        <legend>Pick a digit; press again for another</legend>
        <div class="digit-choices">
          {CLASSES.map((label) => {
            const current = digit?.label === label ? digit.index : undefined;
            return (
              <button
                key={label}
                type="button"
                class="thumbnail"
                aria-label={`${current === undefined ? "A" : "Another"} handwritten ${label}`}
                aria-current={current !== undefined}
                onClick={() => form.set({ digit: String(nextOf(label, current)) })}
              >
                <Pixels digit={heldOutDigits[current ?? nextOf(label)] ?? BLANK} />
              </button>
            );
          })}
        </div>
        <FieldFeedback feedback={form.feedback.drawing ?? form.feedback.digit} />
      </fieldset>
      <button type="button" onClick={() => form.set({ drawing: BLANK })}>
        Clear and draw
      </button>
      <SelectField form={form} name="bits" label="Width" options={WIDTH_OPTIONS} />
    </div>
  );
}
