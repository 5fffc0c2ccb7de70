import { rangeDefaults, ruleDefaults } from "../../form/readOptions";
import type { Form, FormSpec } from "../../form/useForm";

const defaults = {
  x: "0",
  scale: "1",
  zero_point: "0",
  dtype: "uint8",
  ...ruleDefaults,
  ...rangeDefaults,
  fake: "",
  step: "",
  got: "",
};

export type FormulaField = keyof typeof defaults;
export type FormulaForm = Form<FormulaField>;

export const formulaSpec: FormSpec<FormulaField> = {
  view: "formula",
  defaults,
  essentials: ["x", "scale", "zero_point", "dtype"],
  examples: [
    {
      title: "Between two codes",
      fields: { x: "1.8", scale: "0.5", zero_point: "3", dtype: "uint4" },
    },
    { title: "On the grid", fields: { x: "4", scale: "0.5", zero_point: "1", dtype: "int8" } },
    { title: "Negative, yet unsigned", fields: { x: "-1", scale: "0.1", zero_point: "10" } },
    { title: "A tie", fields: { x: "1.25", scale: "0.5", dtype: "int8" } },
    { title: "Out of range", fields: { x: "7.4", scale: "0.5", zero_point: "3", dtype: "uint4" } },
    { title: "Frameworks disagree", fields: { x: "2.25", scale: "0.3" } },
    {
      title: "Fake quantization",
      fields: { x: "1.3", scale: "0.5", zero_point: "3", dtype: "uint4", fake: "1" },
    },
    {
      title: "A float zero point",
      fields: { x: "1.2", scale: "0.5", zero_point: "3.25", dtype: "uint4", float_zero_point: "1" },
    },
  ],
};
