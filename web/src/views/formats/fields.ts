import type { Form, FormSpec } from "../../form/useForm";

const ORDINARY = `0.12 -0.43 0.31 0.74 -0.05 0.62 -0.24 0.18
-0.8 0.43 0.21 -0.58 0.06 -0.32 0.52 0.27
0.22 -0.17 0.02 0.38 -0.66 0.14 0.57 -0.11
0.09 -0.36 0.45 -0.02 0.29 -0.51 0.16 0.33`;

const defaults = {
  x: "0.3",
  float: "float8_e4m3fn",
  cast: "",
  format: "q4_0",
  like: "",
  values: ORDINARY,
  packed: "",
  cell: "0",
  flips: "",
  got: "",
  data: "",
};

export type FormatsField = keyof typeof defaults;
export type FormatsForm = Form<FormatsField>;

export const formatsSpec: FormSpec<FormatsField> = {
  view: "formats",
  defaults,
  essentials: [],
  examples: [
    { title: "0.3 in eight bits", fields: {} },
    { title: "Why is 465 NaN?", fields: { x: "465" } },
    { title: "Too small to keep", fields: { x: "0.0009" } },
    { title: "MXFP4 clips", fields: { format: "mxfp4", values: ORDINARY.replace("0.12", "0.95") } },
    { title: "QLoRA’s NF4", fields: { format: "nf4" } },
    { title: "A Q4_K block", fields: { format: "q4_k", cell: "133" } },
  ],
  consequences: (patch) => ({
    ...("float" in patch && { cast: "" }),
    ...("format" in patch && { like: "", packed: "", cell: "0" }),
    ...(["format", "like", "values", "packed"].some((name) => name in patch) && { flips: "" }),
  }),
};
