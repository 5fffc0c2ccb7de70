/** Picks a weight, flips its bits, and shows what that costs. */

import type { QuantizedTensor } from "zeropoint";
import { useCore } from "../../core";
import { sequence } from "../../drawing/shape";
import { abbreviate, typeset } from "../../drawing/text";
import { TextField } from "../../form/Fields";
import { weightLayers } from "./classifier";
import type { FaultsForm } from "./fields";
import { describePlace, formatFlips, formatPlace, type Place, toggled } from "./flips";
import type { BeforeAndAfter, Damage } from "./readFaults";
import { WeightMap } from "./WeightMap";

interface PanelProps {
  form: FaultsForm;
  damage: Damage;
  place: Place;
}

function weightsAt({ damage, place }: PanelProps): BeforeAndAfter<QuantizedTensor> {
  const [sound, faulty] = [damage.sound, damage.faulty].map(
    ({ weights }) => weights[place.layer.number - 1],
  );
  if (!sound || !faulty) throw new Error(`There is no layer ${place.layer.number}.`);
  return { sound, faulty };
}

export function WeightPicker(props: PanelProps) {
  const { form, damage, place } = props;
  return (
    <div class="weight-picker">
      <div class="layer-tabs" role="group" aria-label="Layer">
        <h2>The weights</h2>
        {weightLayers.map((layer) => {
          const index = damage.flips.findLast((flip) => flip.layer === layer)?.index ?? 0;
          const current = layer === place.layer;
          return (
            <button
              key={layer.number}
              type="button"
              aria-pressed={current}
              onClick={() => form.set({ weight: formatPlace(current ? place : { layer, index }) })}
            >
              Layer {layer.number}
            </button>
          );
        })}
      </div>
      <WeightMap
        label={`The weights of layer ${place.layer.number}`}
        {...weightsAt(props)}
        selected={place.index}
        onSelect={(index) =>
          form.set({ weight: formatPlace({ ...place, index }) }, { continuous: true })
        }
      />
    </div>
  );
}

export function WeightFields({ form }: { form: FaultsForm }) {
  return (
    <div class="weight-fields">
      <TextField form={form} name="weight" label="Selected weight" />
      <TextField
        form={form}
        name="flips"
        label="Flips, as layer[row,column]:bit"
        placeholder="none"
      />
    </div>
  );
}

export function BitButtons(props: PanelProps) {
  const { form, damage, place } = props;
  const zp = useCore();
  const { sound, faulty } = weightsAt(props);
  const [before = 0, code = 0] = [sound.codes[place.index], faulty.codes[place.index]];
  const realOf = (tensor: QuantizedTensor) =>
    abbreviate(zp, zp.dequantize(tensor)[place.index] ?? 0);
  const signBit = damage.bits - 1;

  return (
    <fieldset class="field bit-buttons">
      <legend>Press a bit of {describePlace(place)}</legend>
      <div>
        {sequence(0, damage.bits)
          .reverse()
          .map((bit) => {
            const flipped = (((code ^ before) >> bit) & 1) === 1;
            const digit = (code >> bit) & 1;
            return (
              <button
                key={bit}
                type="button"
                class={flipped ? "struck" : undefined}
                aria-pressed={digit === 1}
                title={`Bit ${bit}${bit === signBit ? ", the sign" : ""}`}
                onClick={() =>
                  form.set({ flips: formatFlips(toggled(damage.flips, { ...place, bit })) })
                }
              >
                <span class="visually-hidden">Bit {bit} is </span>
                <b>{digit}</b>
                <span class="visually-hidden">, worth </span>
                <small>{`${bit === signBit ? "−" : ""}${2 ** bit}`}</small>
              </button>
            );
          })}
      </div>
      <p role="status">
        <span class="visually-hidden">{describePlace(place)}: </span>
        The code <b class="integer">{typeset(String(before))}</b> stands for{" "}
        <b class="real">{realOf(sound)}</b>.
        {code !== before && (
          <>
            {" "}
            Now it is <b class="error">{typeset(String(code))}</b>, or{" "}
            <b class="real">{realOf(faulty)}</b>.
          </>
        )}
      </p>
    </fieldset>
  );
}
