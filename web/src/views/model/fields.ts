import type { Form, FormSpec, Patch } from "../../form/useForm";

/** What overrides the file, or supplies what it lacks. Each belongs to one layer. */
const overrides = {
  input_dtype: "",
  input_scale: "",
  input_zero_point: "",
  output_scale: "",
  output_zero_point: "",
  stride: "",
  padding: "",
  dilation: "",
  relu: "",
  reduce_range: "",
};

const ofLayer = { ...overrides, input: "", seed: "", cell: "", weight: "", got: "", node: "" };

/** What a low-bit checkpoint does not record. */
const packing = { gptq_version: "", gptq_wraps: "", block_size: "", quant_min: "", quant_max: "" };

const defaults = {
  sample: "",
  file: "",
  ...packing,
  layer: "",
  panel: "layer",
  like: "",
  unfused: "",
  saturate_pairs: "",
  ...ofLayer,
  model_input: "",
  order: "",
  engine: "",
  against: "",
  until: "",
  tensor: "",
  element: "",
  edits: "",
  format: "npz",
  scope: "all",
  dequantize: "",
  multiplier_bits: "",
  target: "weights",
  stuck_at: "",
  trials: "20",
  bit_error_rate: "",
  fault_seed: "",
  runtime: "uint8",
  method: "min-max",
  narrow_weights: "",
  skip: "",
};

export type ModelField = keyof typeof defaults;
export type Override = keyof typeof overrides;
export type ModelForm = Form<ModelField>;

export const LAYER_FIELDS = Object.keys(ofLayer) as (keyof typeof ofLayer)[];
export const PACKING_FIELDS = Object.keys(packing) as (keyof typeof packing)[];
export const OVERRIDES = Object.keys(overrides) as Override[];

/** The fields that can change the shape of a layer's output. */
const SHAPING: readonly ModelField[] = ["input", "stride", "padding", "dilation"];

export const modelSpec: FormSpec<ModelField> = {
  view: "model",
  defaults,
  essentials: [],
  examples: [
    { title: "Run a whole network", fields: { sample: "digits", panel: "run" } },
    { title: "A traced convnet", fields: { sample: "convnet" } },
    { title: "Its last layer", fields: { sample: "convnet", layer: "fc" } },
    { title: "Which engine is it for?", fields: { sample: "convnet", panel: "audit" } },
    { title: "A state dict’s two scales", fields: { sample: "mlp", layer: "linear1" } },
    {
      title: "Get the weights out",
      fields: { sample: "mlp", layer: "linear1", panel: "export" },
    },
    { title: "Which bits matter?", fields: { sample: "digits", panel: "faults" } },
    { title: "Quantize a float model", fields: { sample: "digits-float", panel: "quantize" } },
    { title: "A GGUF’s blocks", fields: { sample: "gguf", layer: "blk.0.ffn_down" } },
  ],
  consequences(patch): Patch<ModelField> {
    if ("file" in patch) return defaults;
    if ("layer" in patch) return ofLayer;
    if ("node" in patch) return { cell: "", weight: "" };
    if ("tensor" in patch) return { element: "" };
    return SHAPING.some((name) => name in patch) ? { cell: "" } : {};
  },
};
