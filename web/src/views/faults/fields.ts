import type { Form, FormSpec } from "../../form/useForm";

const defaults = {
  digit: "108",
  drawing: "",
  bits: "8",
  weight: "3[1,6]",
  flips: "",
  seed: "1",
  trials: "160",
};

export type FaultsField = keyof typeof defaults;
export type FaultsForm = Form<FaultsField>;

export const faultsSpec: FormSpec<FaultsField> = {
  view: "faults",
  defaults,
  essentials: ["bits"],
  examples: [
    { title: "A sound network", fields: {} },
    { title: "One bit does damage", fields: { flips: "3[1,6]:7" } },
    { title: "One bit does nothing", fields: { flips: "3[1,6]:0" } },
    {
      title: "A fault in the first layer",
      fields: { digit: "211", weight: "1[4,60]", flips: "1[4,60]:7" },
    },
    { title: "Only 3 bits", fields: { bits: "3" } },
  ],
  // At another width the codes are others, and a flipped bit may not exist.
  consequences: (patch) => ({
    ...("bits" in patch && { flips: "" }),
    ...("digit" in patch && { drawing: "" }),
  }),
};
