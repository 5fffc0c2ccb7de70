import { rangeDefaults, ruleDefaults } from "../../form/readOptions";
import type { Form, FormSpec } from "../../form/useForm";

const WEIGHTS = `0.12 -0.07 0.03 0.18 -0.11 0.05
-0.42 0.31 0.56 -0.18 0.09 -0.27
1.35 -2.1 0.84 3.2 -1.46 0.62
0.02 0.04 -0.03 0.01 -0.05 0.06
-0.88 0.47 -0.15 0.73 1.02 -0.59`;

const ACTIVATIONS = `0.1 0.8 0.3 1.2 0 0.6
0.9 0.2 1.5 0.4 0.7 1.1
0 1.3 0.5 9.6 0.2 0.8
1 0.4 0.1 0.6 1.4 0.3`;

const defaults = {
  data: "",
  scale: "",
  zero_point: "",
  dtype: "uint8",
  axis: "",
  block_size: "",
  method: "min-max",
  percentile: "",
  averaging_constant: "",
  batches: "",
  symmetric: "",
  reduce_range: "",
  ...ruleDefaults,
  ...rangeDefaults,
  cell: "",
  edits: "",
  outlier: "",
  times: "",
  got: "",
};

export type TensorField = keyof typeof defaults;
export type TensorForm = Form<TensorField>;

/** The parameters that leave the codes as they are. */
const PASSIVE: readonly string[] = [
  "cell",
  "edits",
  "outlier",
  "times",
  "got",
] satisfies TensorField[];

export const tensorSpec: FormSpec<TensorField> = {
  view: "tensor",
  defaults,
  essentials: ["data", "dtype"],
  examples: [
    { title: "A layer’s weights", fields: { data: WEIGHTS, dtype: "int8", cell: "1, 1" } },
    {
      title: "A scale per row",
      fields: { data: WEIGHTS, dtype: "int8", axis: "0", symmetric: "1", cell: "1, 1" },
    },
    { title: "One outlier", fields: { data: ACTIVATIONS, dtype: "uint4", cell: "2, 3" } },
    {
      title: "The outlier, clipped",
      fields: {
        data: ACTIVATIONS,
        dtype: "uint4",
        method: "percentile",
        percentile: "95",
        cell: "2, 3",
      },
    },
    { title: "4-bit blocks", fields: { data: WEIGHTS, dtype: "int4", axis: "1", block_size: "3" } },
    { title: "Given s and z", fields: { data: "[-1, 0, 1, 2]", scale: "0.1", zero_point: "10" } },
  ],
  consequences(patch) {
    if ("data" in patch) return { cell: "", edits: "", outlier: "" };
    return Object.keys(patch).every((name) => PASSIVE.includes(name)) ? {} : { edits: "" };
  },
};
