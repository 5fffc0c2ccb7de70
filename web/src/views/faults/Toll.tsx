/** What the flips cost on the held-out digits, and the list to undo them from. */

import { countOf } from "../../drawing/text";
import { heldOut, heldOutDigits } from "./classifier";
import type { FaultsForm } from "./fields";
import { describePlace, formatFlips, formatPlace } from "./flips";
import { percent } from "./percent";
import { Pixels } from "../../components/pad/Pixels";
import { type Damage, type Recognition, victimsOf } from "./readFaults";

const MOST_THUMBNAILS = 8;

export function Toll(props: { damage: Damage; recognition: Recognition | undefined }) {
  const { damage, recognition } = props;
  const [before, after] = [damage.sound.accuracy, damage.faulty.accuracy];
  const lost = before.correct - after.correct;
  return (
    <div class="toll">
      <p>
        <output aria-label="held-out accuracy" class={lost > 0 ? "error" : "integer"}>
          {percent(after.fraction)}
        </output>
        <span>
          {after.correct} of {after.total} held-out digits are read rightly
          {damage.flips.length === 0 && "."}
          {damage.flips.length > 0 &&
            (lost === 0 ? ", as before." : `, ${Math.abs(lost)} ${lost > 0 ? "fewer" : "more"}.`)}
          {recognition && ` The digit above reads as ${recognition.faulty.prediction}.`}
        </span>
      </p>
      <div class="toll-bar" aria-hidden="true">
        <i class="lost" style={{ width: percent(before.fraction) }} />
        <i style={{ width: percent(after.fraction) }} />
      </div>
    </div>
  );
}

export function Victims({ form, damage }: { form: FaultsForm; damage: Damage }) {
  const victims = victimsOf(damage);
  if (victims.length === 0) return null;
  return (
    <div class="field victims" role="group" aria-label="Digits that the flips spoil">
      <span class="field-heading">
        {countOf(victims.length, "digit")} newly misread
        {victims.length > MOST_THUMBNAILS && ", such as"}
      </span>
      <div>
        {victims.slice(0, MOST_THUMBNAILS).map((index) => {
          const prediction = damage.faulty.predictions[index];
          return (
            <button
              key={index}
              type="button"
              class="thumbnail"
              aria-label={`Number ${index}: ${heldOut.labels[index]} read as ${prediction}`}
              aria-current={form.values.drawing === "" && form.values.digit === String(index)}
              onClick={() => form.set({ digit: String(index) })}
            >
              <Pixels digit={heldOutDigits[index] ?? ""} />
              <small class="error">as {prediction}</small>
            </button>
          );
        })}
      </div>
    </div>
  );
}

export function FlipList(props: { form: FaultsForm; damage: Damage; onFindHarm(): void }) {
  const { form, damage } = props;
  const { flips } = damage;
  const last = flips.at(-1);
  // These two stay focusable when there is nothing left to undo, so that the keyboard keeps its place.
  const undoing = (kept: typeof flips) => ({
    "aria-disabled": !last,
    onClick: () => last && form.set({ flips: formatFlips(kept) }),
  });
  return (
    <div class="flip-list">
      <div class="fault-actions">
        <button type="button" class="primary" onClick={props.onFindHarm}>
          Flip a bit that hurts
        </button>
        <button type="button" {...undoing(flips.slice(0, -1))}>
          Undo
        </button>
        <button type="button" {...undoing([])}>
          Undo all
        </button>
      </div>
      {last && (
        <ol aria-label="Flipped bits">
          {flips.map((flip, order) => (
            <li key={order}>
              <button type="button" onClick={() => form.set({ weight: formatPlace(flip) })}>
                Bit {flip.bit} of {describePlace(flip)}
              </button>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}
