/** The data of model files. `null` means that the file does not record it. */

import type * as Data from "../types.js";

export type ModelFormat =
  "pytorch" | "pytorch-legacy" | "torchscript" | "onnx" | "tflite" | "safetensors" | "npy" | "npz";

export interface ModelTensor {
  name: string;
  /** "int8", "uint4", "float32", "bfloat16", "int64", "bool" and so on. */
  dtype: string;
  shape: number[];
  /** How many scales it has: 0 unless it is quantized. `params()` gives them. */
  scales: number;
}

/** The parameters of a layer's input or output. */
export interface Activation {
  dtype: Data.DType | null;
  scale: number | null;
  zeroPoint: number | null;
  /** The operator dictates them, as a sigmoid does; calibration had no say. */
  isFixed: boolean;
  shape: number[] | null;
}

/**
 * What a layer takes and gives: codes to codes ("requantized"), real values that are quantized as
 * they come ("dynamic"), or codes to int32 sums ("accumulated"). The other two do not run: a layer
 * with float weights ("floating"), and any other operator ("listed").
 */
export type LayerForm = "listed" | "floating" | "requantized" | "dynamic" | "accumulated";

/**
 * The order of a weight's axes: [N, K] or [out, in / groups, height, width]; [K, N];
 * [out, height, width, in / groups]; [1, height, width, out].
 */
export type WeightAxes = "outputs_first" | "inputs_first" | "channels_last" | "depthwise";

export interface ConvWindow {
  stride: number[] | null;
  /** Top, left, bottom, right. */
  padding: number[] | null;
  /** Padding that follows from the size of the input, and where its odd row or column goes. */
  samePadding: "none" | "extra-last" | "extra-first";
  dilation: number[] | null;
  groups: number | null;
  /** Input and output are [batch, height, width, channels]. */
  channelsLast: boolean;
}

export interface Range {
  min: number;
  max: number;
}

export interface ModelLayer {
  name: string;
  /** "linear" or "conv2d" for those two; for the rest, the operator in lower case. */
  op: string;
  /** What the file calls the operator, such as "QLinearConv", if it says. */
  sourceOp: string;
  form: LayerForm;
  /** Why a layer with weights is only listed, such as "it is a transposed convolution". */
  obstacle: string;
  /** Names of tensors. */
  weight: string | null;
  bias: string | null;
  weightAxes: WeightAxes;
  input: Activation;
  output: Activation;
  /** The real values that a fused activation clamps the output to: ReLU has a `min` of 0. */
  clamp: Range | null;
  window: ConvWindow;
  /** Of a dynamic layer's input. */
  reduceRange: boolean | null;
}

export interface ModelDescription {
  format: ModelFormat;
  /** "pytorch", "onnxruntime" or "tflite"; "" for a format that has no framework. */
  framework: string;
  /** The rule that layers run under, unless another is asked for. */
  like: string;
  tensors: ModelTensor[];
  /** In the order in which they run, where the file records that. */
  layers: ModelLayer[];
  /** The other files that hold its data. */
  externalFiles: string[];
  /** What the reader skipped or assumed, one sentence each. */
  notes: string[];
}

/** A File is a Blob, and is read piece by piece. */
export type FileContent = Uint8Array | ArrayBuffer | Blob;

export interface ProgressOption {
  /** Is told, from 0 to 1, how far the work has come. What it throws ends the work. */
  onProgress?: (fraction: number) => void;
}

export interface OpenOptions extends ProgressOption {
  /** The files that an ONNX model names for its data, by that name or by its last part. */
  externalData?: Readonly<Record<string, FileContent>>;
}

/** Each overrides what the file records, or supplies what it lacks. */
export interface RunOptions
  extends Data.RuleOptions, Data.SaturationOption, Omit<Data.ConvGeometry, "groups"> {
  inputDtype?: Data.DType | (string & {});
  inputScale?: number;
  inputZeroPoint?: number;
  outputScale?: number;
  outputZeroPoint?: number;
  relu?: boolean;
  /** For a dynamic layer. */
  reduceRange?: boolean;
}

export interface ExampleOptions extends RunOptions, Data.ShapeOption {
  seed?: number;
}

/** What a layer gave. Tensors have the framework's order of axes and the file's dtypes. */
export interface RunResults {
  /** The rule that it ran under. */
  like: string;
  /** What was assumed or converted, one sentence each. */
  notes: string[];
  /** Of the output. */
  shape: number[];
  /** The input's codes, and the sums before bias and rescaling. A dynamic Linear has neither. */
  input: Data.QuantizedTensor | null;
  accumulators: Data.Tensor<Int32Array> | null;
  /** The output of a layer that requantizes. */
  codes: Data.QuantizedTensor | null;
  /** The output of a dynamic Linear. */
  values: Data.Tensor<Float32Array> | null;
  /** The window that a convolution ran with. */
  geometry: { stride: number[]; padding: number[]; dilation: number[]; groups: number } | null;
}

/** One stored integer that was changed. */
export interface Change {
  tensor: string;
  index: number[];
  oldCode: number;
  newCode: number;
  /** What the two codes stand for; the codes themselves where the tensor has no scale. */
  oldValue: number;
  newValue: number;
  /** Other tensors that the file keeps in the same bytes, and that changed with it. */
  sharedWith: string[];
}

/** The findings on one quantized Linear or Conv2d. Channels are output channels. */
export interface LayerAudit {
  name: string;
  /** The weights that share a 16-bit lane in fbgemm's pairing, and those with |w0 + w1| > 128. */
  pairs: number;
  unsafePairs: number;
  /** The same in oneDNN's pairing. */
  unsafePairsOnednn: number;
  /** The greatest size that a sum can have, over all inputs and channels. */
  greatestSum: number;
  /** Channels whose sum can leave int32. */
  sumOverflows: number[];
  /** Channels whose int32 bias can overflow; null if that depends on an unknown input scale. */
  biasOverflows: number[] | null;
  /** The file lacks the input's scale, so the least that it gives any activation stood in. */
  assumesInputScale: boolean;
  /** Channels whose codes span less than an eighth of their dtype's range. */
  narrowChannels: number[];
}

/** One fact about how a model was made. */
export interface Evidence {
  /** A proof leaves no other explanation. Anything else is a hint. */
  isProof: boolean;
  subject: "engine" | "reduce_range";
  text: string;
  /** The engines that it speaks for, as names of rules. */
  engines: string[];
}

/** Whether one engine, on one kind of CPU, computes the model exactly. */
export interface Verdict {
  where: string;
  /** "calibrated" is safe while inputs stay in the calibrated range. */
  safety: "safe" | "calibrated" | "unsafe";
  reason: string;
}

export interface Audit {
  layers: LayerAudit[];
  /** "no" is proved. It is about activations, except in ONNX Runtime, which reduces the weights. */
  reduceRange: "no" | "likely" | "unlikely" | "unknown";
  /** The quant_min and quant_max that follow from the evidence. */
  activationRange: Range | null;
  weightRange: Range | null;
  /** Names of rules, likeliest first. */
  engines: string[];
  evidence: Evidence[];
  verdicts: Verdict[];
  /** Where the model is safe to run, in a few plain sentences. */
  summary: string;
}

/** Each is its file's extension: "h" is a C header, and "hex" is for Verilog's $readmemh. */
export type ExportFormat = "npz" | "safetensors" | "json" | "csv" | "h" | "hex";

export interface ExportOptions extends RunOptions {
  /** "npz" by default. */
  format?: ExportFormat;
  /** A layer or a tensor. Without it: every layer, and every tensor that belongs to none. */
  layer?: string;
  /** What the arrays of that one are named after, in place of its own name. */
  rename?: string;
  /** Writes this array alone: "fc.weight", or "weight" beside `layer`. */
  array?: string;
  /** Real values in place of codes. Constants and golden vectors are then left out. */
  dequantize?: boolean;
  /** Leaves out constants and golden vectors. */
  plain?: boolean;
  /** The golden vectors' input, for one layer. Without it, one is drawn from `seed`. */
  input?: Data.TensorLike;
  seed?: number;
}

export interface ExportReport {
  /** The arrays that were written, in order. */
  arrays: ModelTensor[];
  /** What was left out or approximated, one sentence each. */
  notes: string[];
}

/** Takes the pieces of a file, in order, and may keep them. */
export type Sink = (piece: Uint8Array<ArrayBuffer>) => void;
