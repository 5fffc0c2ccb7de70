/** What `load()` returns. Bad input throws an `Error` with the core's message. */

import type * as Data from "./types.js";

/** Holds memory in the WebAssembly module until it is disposed. */
export interface Handle {
  dispose(): void;
}

export interface PackedWeights extends Handle {
  /** K */
  readonly depth: number;
  /** N */
  readonly columns: number;
}

/** Chooses scales and zero points from batches of data. */
export interface Observer extends Handle {
  observe(batch: Data.TensorLike, options?: Data.ShapeOption): void;
  params(): Data.Params;
  /** How the parameters of one channel or block were chosen. */
  explain(group?: number): Data.Step[];
}

/** A static Linear or Conv2d, with its weights packed. */
export interface Layer extends Handle {
  run(input: Data.QuantizedTensor): Data.QuantizedTensor;
  /** The int32 sums before bias and rescaling. */
  accumulate(input: Data.QuantizedTensor): Data.Tensor<Int32Array>;
  explain(input: Data.QuantizedTensor, index: Data.Index): Data.Trace;
  /** Tries every rule. With `index`, `expected` is that one output. */
  diagnose(
    input: Data.QuantizedTensor,
    expected: Data.TensorLike,
    index?: Data.Index,
  ): Data.Diagnosis;
}

export interface DynamicLinear extends Handle {
  run(input: Data.TensorLike): Data.Tensor<Float32Array>;
  explain(input: Data.TensorLike, index: Data.Index): Data.Trace;
  diagnose(input: Data.TensorLike, expected: Data.TensorLike): Data.Diagnosis;
}

/** A sequential network that runs in integers. */
export interface QuantizedNetwork extends Handle {
  readonly activations: { input: Data.Params; outputs: Data.Params[] };
  /** The quantized weights of the linear or conv2d layer at this position. */
  weight(layer: number): Data.QuantizedTensor;
  run(input: Data.TensorLike): Data.QuantizedTensor;
  /** Runs beside the float network and reports on every layer. */
  compare(input: Data.TensorLike): Data.LayerReport[];
  /** The parts of `run`, for a caller that keeps or changes the codes between layers. */
  quantizeInput(input: Data.TensorLike): Data.QuantizedTensor;
  runLayer(layer: number, input: Data.QuantizedTensor): Data.QuantizedTensor;

  /** The class of each input of a batch: the position of its greatest output, or of the first such. */
  predict(inputs: Data.TensorLike): Int32Array;
  accuracy(data: Data.LabelledInputs): Data.Accuracy;
  /** The same for the float network, which no change to a code touches. */
  predictFloat(inputs: Data.TensorLike): Int32Array;
  accuracyFloat(data: Data.LabelledInputs): Data.Accuracy;

  /** The width of a layer's weight codes: the fewest bits that hold the range they clamp to. */
  weightBits(layer: number): number;
  /** Changes one weight code in place, within that width. */
  setWeight(layer: number, index: Data.Index, code: number): void;
  /** Bit 0 is the lowest, and a signed code's highest is its sign. */
  flipWeightBit(layer: number, index: Data.Index, bit: number): void;
}

export interface Zeropoint {
  /** The kernel in use: the first of `kernels`, unless `load` forced another. */
  readonly kernel: string;
  readonly kernels: readonly string[];
  readonly rules: readonly Data.RuleInfo[];

  /** Checks parameters and fills in their defaults. */
  params(options: Data.ParamsOptions): Data.Params;
  /** Builds a tensor from existing codes. The scale is 1 unless given. */
  fromCodes(
    codes: Data.TensorLike,
    options?: Data.ParamsOptions & Data.ShapeOption,
  ): Data.QuantizedTensor;
  /** The channel or block of one element: the position of its scale. */
  groupOf(tensor: Data.ParamsOptions & Required<Data.ShapeOption>, index: Data.Index): number;

  /** q = clamp(round(x / s) + z). */
  quantize(
    values: Data.TensorLike,
    options?: Data.QuantizeOptions & Data.OutOption<Data.Codes>,
  ): Data.QuantizedTensor;
  /** x = (q − z) × s, for a quantized tensor, or for bare codes with their parameters. */
  dequantize(
    codes: Data.QuantizedTensor | Data.TensorLike,
    options?: Data.ParamsOptions &
      Data.RuleOptions &
      Data.ShapeOption &
      Data.OutOption<Float32Array>,
  ): Float32Array;
  /** Moves each value onto the grid and keeps it a float. */
  fakeQuantize(values: Data.TensorLike, options?: Data.QuantizeOptions): Float32Array;
  /** Chooses a scale and zero point from this tensor alone, as a runtime does. */
  dynamicQuantize(values: Data.TensorLike, options?: Data.DynamicOptions): Data.QuantizedTensor;
  calibrate(
    values: Data.TensorLike,
    options?: Data.CalibrationOptions & Data.ShapeOption,
  ): Data.Params;
  observer(options?: Data.CalibrationOptions): Observer;

  /** Changes one code in place. */
  setCode(tensor: Data.QuantizedTensor, index: Data.Index, code: number): void;
  /** Inverts one bit of one code in place. Bit 0 is the lowest. */
  flipBit(tensor: Data.QuantizedTensor, index: Data.Index, bit: number): void;
  /** Multiplies the real values by a constant. A positive one changes only the scale. */
  multiply(tensor: Data.QuantizedTensor, constant: number): Data.QuantizedTensor;
  /** Converts between int8 and uint8, or another such pair, keeping the real values. */
  convert(tensor: Data.QuantizedTensor, dtype: Data.DType): Data.QuantizedTensor;
  /** Packs 4-bit codes two to a byte, and 2-bit codes four, the first in the lowest bits. */
  packCodes(tensor: Data.QuantizedTensor): Uint8Array;
  unpackCodes(
    packed: Uint8Array,
    options: Data.ParamsOptions & Required<Data.ShapeOption>,
  ): Data.QuantizedTensor;

  packWeights(codes: Int8Array | Uint8Array, options: Data.PackOptions): PackedWeights;
  /** The exact M × N sums of (a − za)(b − zb). */
  matmul(
    input: Uint8Array | Int8Array,
    weights: PackedWeights,
    options: Data.InputOptions,
  ): Int32Array;
  /** The same for an M × K and a K × N tensor. `b` may have a zero point per column. */
  matmul(
    a: Data.QuantizedTensor,
    b: Data.QuantizedTensor,
    options?: Data.SaturationOption,
  ): Int32Array;
  /** Turns int32 accumulators into output codes. */
  requantize(accumulators: Data.TensorLike, options: Data.RequantizeOptions): Data.QuantizedTensor;

  linear(options: Data.LinearOptions): Layer;
  conv2d(options: Data.Conv2dOptions): Layer;
  dynamicLinear(options: Data.DynamicLinearOptions): DynamicLinear;
  /** The logistic function on 8-bit codes. */
  sigmoid(tensor: Data.QuantizedTensor, options?: Data.RuleOptions): Data.QuantizedTensor;
  /** Post-training static quantization. */
  quantizeNetwork(
    layers: readonly Data.FloatLayer[],
    options: Data.NetworkOptions,
  ): QuantizedNetwork;
  /** Flips single weight bits, one at a time, and measures the accuracy under each. */
  runFaultCampaign(
    network: QuantizedNetwork,
    data: Data.LabelledInputs,
    options?: Data.CampaignOptions,
  ): Data.FaultCampaign;
  /** Runs one layer in floating point: the answer that the integers approximate. */
  runFloat(layer: Data.FloatLayer, input: Data.TensorLike): Data.Tensor<Float32Array>;

  /** One value's way to its code and back. A quantized tensor serves as the options; `fake` follows fakeQuantize. */
  explainQuantize(value: number, options: Data.ExplainOptions & { fake?: boolean }): Data.Step[];
  explainDequantize(code: number, options: Data.ExplainOptions): Data.Step[];
  /** How the scale and zero point of one channel or block are chosen. */
  explainCalibration(
    values: Data.TensorLike,
    options?: Data.CalibrationOptions & Data.ShapeOption & { group?: number },
  ): Data.Step[];
  explainDynamicParams(values: Data.TensorLike, options?: Data.DynamicOptions): Data.Step[];
  explainMatmul(
    a: Data.QuantizedTensor,
    b: Data.QuantizedTensor,
    index: Data.Index,
    options?: Data.SaturationOption,
  ): Data.Trace;
  explainRequantize(
    accumulators: Data.TensorLike,
    index: Data.Index,
    options: Data.RequantizeOptions,
  ): Data.Step[];

  /** Which rule gave the codes in `expected`? Without a `scale`, each rule calibrates its own. */
  diagnoseQuantize(
    values: Data.TensorLike,
    expected: Data.TensorLike,
    options?: Data.QuantizeOptions & { dynamic?: boolean },
  ): Data.Diagnosis;
  diagnoseDequantize(tensor: Data.QuantizedTensor, expected: Data.TensorLike): Data.Diagnosis;
  diagnoseMatmul(
    a: Data.QuantizedTensor,
    b: Data.QuantizedTensor,
    expected: Data.TensorLike,
  ): Data.Diagnosis;
  diagnoseRequantize(
    accumulators: Data.TensorLike,
    expected: Data.TensorLike,
    options: Data.RequantizeOptions,
  ): Data.Diagnosis;
  /** Quantizes one value in each of the usual mistaken ways. */
  trySlips(value: number, options: Data.ExplainOptions): Data.SlipResult[];

  /** Reads a tensor from text, or from the bytes of a text or .npy file. */
  readTensor(content: string | Uint8Array, options?: Data.ReadOptions): Data.ParsedTensor;
  /** The bytes of a file in the format "npy", "csv", "tsv", "txt" or "json". A typed array keeps its type. */
  writeTensor(format: string, tensor: Data.TensorLike): Uint8Array<ArrayBuffer>;
  /** A scale and a zero point as TFLite or Netron prints them, or null for other text. */
  readStatedParams(text: string): Data.StatedParams | null;
  measureError(original: ArrayLike<number>, approximate: ArrayLike<number>): Data.ErrorStatistics;
  /** approximate − original, element by element. */
  errorsOf(original: ArrayLike<number>, approximate: ArrayLike<number>): Float32Array;
  histogramOf(values: ArrayLike<number>, bins: number): Data.Histogram;
  /** The shortest digits that identify a value at that precision; "float32" by default. */
  formatNumber(value: number, precision?: Data.Precision): string;
  /** Every digit of a value. */
  formatExact(value: number): string;
}

export interface LoadOptions {
  /** Forces "scalar", "simd128" or, where the engine has it, "relaxed-simd". */
  kernel?: string;
}
