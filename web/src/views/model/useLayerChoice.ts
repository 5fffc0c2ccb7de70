import { useRef } from "preact/hooks";
import type { Patch } from "../../form/useForm";
import { LAYER_FIELDS, type ModelField, type ModelForm } from "./fields";

/** Turns to a layer, and changes the other fields that are given. */
export type ChooseLayer = (name: string, rest: Patch<ModelField>) => void;

/** Coming back to a layer, from whichever panel, finds what was typed for it. */
export function useLayerChoice(form: ModelForm, current: string | undefined): ChooseLayer {
  const typed = useRef(new Map<string, Patch<ModelField>>()).current;
  if (current !== undefined) {
    typed.set(current, Object.fromEntries(LAYER_FIELDS.map((name) => [name, form.values[name]])));
  }
  return (name, rest) => form.set({ ...typed.get(name), layer: name, ...rest });
}
