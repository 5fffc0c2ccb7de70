import { ruleDefaults } from "../../form/readOptions";
import type { Form, FormSpec } from "../../form/useForm";

const A = `0.9 -0.4 1.6 0.2
0.1 1.2 -0.7 2.1
1.4 0.6 0.3 -0.5`;

const B = `0.5 -0.8 0.2
-0.3 0.6 0.9
0.7 0.1 -0.4
0.2 -0.5 0.6`;

const IMAGE = `0 0.2 0.9 1
0 0.3 1 0.8
0.1 0.8 0.9 0.1
0.7 1 0.2 0`;

const EDGE_FILTER = `-0.25 0 0.25
-0.5 0 0.5
-0.25 0 0.25`;

const BRIGHT_ROW = "0.95 1 0.2 0.4 0.9 0.8";

const STRONG_COLUMNS = `0.9 0.3
1 -0.2
-0.5 0.8
0.3 0.6
0.7 -0.4
0.8 0.1`;

export const OVERFLOWING = "Why reduce_range";

const defaults = {
  op: "matmul",
  inputs: "real",
  a: "",
  b: "",
  a_dtype: "uint8",
  a_scale: "",
  a_zero_point: "",
  b_dtype: "int8",
  b_scale: "",
  b_zero_point: "",
  per_column: "",
  reduce_range: "",
  bias: "",
  relu: "",
  output_dtype: "",
  output_scale: "",
  output_zero_point: "",
  stride: "",
  padding: "",
  dilation: "",
  groups: "",
  ...ruleDefaults,
  saturate_pairs: "",
  cell: "",
  step: "",
  got: "",
  got_is: "output",
};

export type MatmulField = keyof typeof defaults;
export type MatmulForm = Form<MatmulField>;

/** The parameters that can change the output's shape. */
const SHAPING: readonly MatmulField[] = ["op", "a", "b", "stride", "padding", "dilation", "groups"];

export const matmulSpec: FormSpec<MatmulField> = {
  view: "matmul",
  defaults,
  essentials: ["a", "b"],
  examples: [
    { title: "Real matrices", fields: { a: A, b: B, cell: "1, 1" } },
    {
      title: "Bias and ReLU",
      fields: { a: A, b: B, per_column: "1", bias: "0.1, 0.25, -0.3", relu: "1" },
    },
    {
      title: "Pairs that saturate",
      fields: {
        inputs: "codes",
        a: "255 255 12 40 200 230",
        b: "127\n127\n-90\n35\n-128\n-60",
        saturate_pairs: "1",
      },
    },
    {
      title: OVERFLOWING,
      fields: { a: BRIGHT_ROW, b: STRONG_COLUMNS, saturate_pairs: "1" },
    },
    {
      title: "One off in TFLite Micro",
      fields: {
        inputs: "codes",
        a: "5",
        b: "1",
        a_dtype: "int8",
        output_scale: "4",
        like: "tflite",
        got: "1",
      },
    },
    { title: "Dynamic Linear", fields: { op: "dynamic", a: A, b: B, reduce_range: "1" } },
    {
      title: "Convolution",
      fields: { op: "conv2d", a: IMAGE, b: EDGE_FILTER, padding: "1", cell: "0, 0, 1, 1" },
    },
  ],
  consequences: (patch) => (SHAPING.some((name) => name in patch) ? { cell: "" } : {}),
};
