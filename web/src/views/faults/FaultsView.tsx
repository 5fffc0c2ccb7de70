import "./digit.css";
import "./flow.css";
import "./flips.css";
import "./charts.css";
import { useMemo, useRef } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results, Section } from "../../components/Essay";
import { useCore } from "../../core";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { Campaign } from "./Campaign";
import { DigitPad, DigitPicker } from "./DigitPicker";
import { faultsSpec } from "./fields";
import { BitButtons, WeightFields, WeightPicker } from "./FlipPanel";
import { type Flip, formatFlips, formatPlace, parsePlace, toggled } from "./flips";
import { Flow, Predictions } from "./Flow";
import { findHarmfulFlip, readDamage, readDigit, recognize, witnessOf } from "./readFaults";
import { FlipList, Toll, Victims } from "./Toll";
import { Widths } from "./Widths";

export function FaultsView(navigation: Navigation) {
  const zp = useCore();
  const form = useForm(faultsSpec, navigation);
  const { value: digit, stale: badDigit } = useReading(form, readDigit);
  const { value: damage, stale: badDamage } = useReading(form, readDamage);
  const { value: place, stale: badPlace } = useReading(form, (reader) =>
    reader.blame("weight", () => parsePlace(reader.text("weight"))),
  );
  const recognition = useMemo(
    () => damage && digit && recognize(zp, damage, digit),
    [damage, digit],
  );
  const flipPanel = useRef<HTMLDivElement>(null);

  /** Makes the flips, and turns to a digit that they spoil, unless the visitor drew this one. */
  function show(flip: Flip, flips: Flip[]) {
    const present = digit?.index;
    const turns = damage && present !== undefined;
    form.set({
      weight: formatPlace(flip),
      flips: formatFlips(flips),
      ...(turns && { digit: String(witnessOf(zp, { bits: damage.bits, flips }, present)) }),
    });
  }

  function addHarmfulFlip() {
    if (!damage) return;
    const drawing = digit?.index === undefined ? digit?.pixels : undefined;
    const flip = findHarmfulFlip(zp, damage, drawing);
    show(flip, toggled(damage.flips, flip));
  }

  function tryAlone(flip: Flip) {
    show(flip, [flip]);
    flipPanel.current?.scrollIntoView({ block: "center" });
    flipPanel.current?.focus({ preventScroll: true });
  }

  const badRecognition = badDigit || badDamage;
  return (
    <div class="faults">
      <Opening form={form} title="What can one wrong bit do?">
        A small network reads handwritten digits twice: in <b class="real">floats</b>, as it was
        trained, and in <b class="integer">integer codes</b>, as a chip would run it. Draw a digit,
        then <b class="error">flip a bit</b> of one weight, as failing memory might. The Model view
        runs <a href="#/model?sample=digits&panel=faults">campaigns on your own model</a>.
      </Opening>

      <div class="card" data-part="digit">
        <div class="flow">
          <DigitPad form={form} digit={digit} />
          <DigitPicker form={form} digit={digit} />
          {recognition && digit && damage && (
            <Results stale={badRecognition}>
              <Predictions recognition={recognition} digit={digit} bits={damage.bits} />
              <div class="flow-stages">
                <Flow recognition={recognition} />
              </div>
            </Results>
          )}
        </div>
      </div>

      <div
        ref={flipPanel}
        class="flip-panel"
        data-part="flip"
        role="group"
        aria-label="Flip a weight’s bits"
        tabIndex={-1}
      >
        {damage && place && (
          <Results stale={badDamage}>
            <WeightPicker form={form} damage={damage} place={place} />
          </Results>
        )}
        {damage && (
          <div class="flip-tools">
            <Results stale={badDamage || badPlace}>
              {place && <BitButtons form={form} damage={damage} place={place} />}
              <Toll damage={damage} recognition={recognition} />
              <FlipList form={form} damage={damage} onFindHarm={addHarmfulFlip} />
              <Victims form={form} damage={damage} />
            </Results>
          </div>
        )}
        <WeightFields form={form} />
      </div>

      <Section
        title="Which bits matter?"
        part="campaign"
        intro="A campaign takes the sound network, flips one bit, tests every held-out digit, and puts the bit back, thousands of times over. Each bit moves a weight twice as far as the one below it. The seed decides which weights are tried."
      >
        <Campaign form={form} onTry={tryAlone} />
      </Section>

      <Section
        title="How few bits will do?"
        part="width"
        intro="Each bit taken away halves the number of codes, and so doubles the rounding error. For a while the right score still wins. Pick a width, and the whole page follows, with its flips undone."
      >
        <Widths form={form} bits={damage?.bits} />
      </Section>

      <p class="note data-credit">
        The digits are from{" "}
        <a href="https://doi.org/10.24432/C50P49">Optical Recognition of Handwritten Digits</a>, by
        E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, under{" "}
        <a href="https://creativecommons.org/licenses/by/4.0/">CC&nbsp;BY&nbsp;4.0</a>. The held-out
        ones took no part in training or calibration. The integers follow PyTorch’s qnnpack engine.
      </p>
    </div>
  );
}
