import type { ModelLayer } from "zeropoint/models";
import { useCore } from "../../../core";
import { findFeeders } from "../feeders";
import { type ModelForm, type Override, OVERRIDES } from "../fields";
import { Name } from "../Name";
import { useAnswer, useSession } from "../session";
import { canRun } from "./anatomy";
import { OverrideField } from "./OverrideField";

/** The fields for what a layer needs and its file does not record. */
export function useLacking(layer: ModelLayer | undefined): Override[] {
  const { value = [] } = useAnswer(
    layer && canRun(layer) ? (worker, state) => worker.lacking(state, layer.name) : undefined,
    [layer],
  );
  return OVERRIDES.filter((field) =>
    value.some((option) => option.toLowerCase() === field.replaceAll("_", "")),
  );
}

/** Asks for those by name. The fields stay once they are filled, so that typing is never cut off. */
export function Lacking(props: {
  form: ModelForm;
  layer: ModelLayer;
  names: readonly Override[];
  purpose: string;
}) {
  const { form, layer, names, purpose } = props;
  const zp = useCore();
  const { model } = useSession();
  if (names.length === 0) return null;

  const { layers } = model;
  const feeders = findFeeders(model).get(layer.name);
  const before = feeders
    ? layers.find(({ name }) => feeders.length === 1 && name === feeders[0])
    : layers[layers.indexOf(layer) - 1];
  const { scale = null, zeroPoint = null } = before?.output ?? {};
  return (
    <fieldset class="model-lacking">
      <legend>{purpose}, give what the file does not record</legend>
      <div class="fields">
        {names.map((name) => (
          <OverrideField key={name} form={form} name={name} blank="unknown" />
        ))}
      </div>
      {names.includes("input_scale") && before && scale !== null && zeroPoint !== null && (
        <p class="note">
          <button
            type="button"
            onClick={() =>
              form.set({
                input_scale: zp.formatNumber(scale, "float64"),
                input_zero_point: String(zeroPoint),
              })
            }
          >
            Use the output of <Name>{before.name}</Name>
          </button>{" "}
          <span>
            {feeders
              ? "That is a guess: it is the nearest layer that leads here, and what lies between may change the scale."
              : "That is a guess: it is only the layer before in the file. It is wrong on a branch, such as a ResNet’s downsample, or where a sigmoid or the like lies between."}
          </span>
        </p>
      )}
    </fieldset>
  );
}
