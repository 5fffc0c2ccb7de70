import type { FormSpec } from "../../form/useForm";

const defaults = { size: "medium", rounds: "7" };

export type SpeedField = keyof typeof defaults;

export const speedSpec: FormSpec<SpeedField> = {
  view: "speed",
  defaults,
  essentials: ["size"],
  examples: [],
};
