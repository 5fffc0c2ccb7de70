/** The functions that wasm/bindings exposes through Embind. */

import type * as Data from "./types.js";

/** An object in wasm memory. */
export interface Native {
  delete(): void;
  isDeleted(): boolean;
}

export interface NativeWeights extends Native {
  readonly depth: number;
  readonly columns: number;
}

export interface NativeLabelled {
  inputs: Data.Tensor;
  labels: Data.Tensor;
}

interface WeightPlace {
  layer: number;
  index: Data.Index;
}

type Context = Native;
type Tensor = Data.Tensor;
type Floats = Data.Tensor<Float32Array>;
type Quantized = Data.QuantizedTensor;
type Options = object;

export interface Bindings {
  makeContext(kernel: string): Context;
  describe(context: Context): { kernel: string; kernels: string[]; rules: Data.RuleInfo[] };

  params(options: Options): Data.Params;
  fromCodes(codes: Tensor, options: Options): Quantized;
  groupOf(tensor: Options, index: Data.Index): number;
  positionOf(shape: readonly number[], index: Data.Index): number;
  checkCode(code: number, dtype: string): number;
  flipBit(code: number | undefined, bit: number, dtype: string): number;
  multiply(tensor: Quantized, constant: number): Quantized;
  convert(tensor: Quantized, dtype: string): Quantized;
  packCodes(tensor: Quantized): Uint8Array;
  unpackCodes(packed: Uint8Array, options: Options): Quantized;

  quantize(context: Context, values: Tensor, options: Options): Quantized;
  dequantize(context: Context, tensor: Options, options: Options): Float32Array;
  fakeQuantize(context: Context, values: Tensor, options: Options): Float32Array;
  dynamicQuantize(context: Context, values: Tensor, options: Options): Quantized;
  makeObserver(options: Options): Native;
  observe(context: Context, observer: Native, batch: Tensor): void;
  observedParams(observer: Native): Data.Params;
  explainObserver(observer: Native, group: number): Data.Step[];

  packWeights(context: Context, codes: Data.Codes, options: Options): NativeWeights;
  matmulPacked(context: Context, input: object, weights: Native, options: Options): Int32Array;
  matmul(context: Context, a: object, b: object, options: Options): Int32Array;
  requantize(context: Context, sums: Tensor, options: Options): Quantized;
  linear(context: Context, options: Options): Native;
  conv2d(context: Context, options: Options): Native;
  runLayer(context: Context, layer: Native, input: Quantized): Quantized;
  accumulate(context: Context, layer: Native, input: Quantized): Data.Tensor<Int32Array>;
  dynamicLinear(context: Context, options: Options): Native;
  runDynamicLinear(context: Context, layer: Native, input: Tensor): Floats;
  sigmoid(tensor: Quantized, options: Options): Quantized;
  runFloat(layer: Options, input: Tensor): Floats;
  quantizeNetwork(context: Context, layers: Options[], options: Options): Native;
  networkActivations(network: Native): { input: Data.Params; outputs: Data.Params[] };
  networkWeight(network: Native, layer: number): Quantized;
  runNetwork(context: Context, network: Native, input: Tensor): Quantized;
  compareNetwork(context: Context, network: Native, input: Tensor): Data.LayerReport[];
  quantizeInput(context: Context, network: Native, input: Tensor): Quantized;
  runNetworkLayer(context: Context, network: Native, layer: number, input: Quantized): Quantized;
  predict(context: Context, network: Native, inputs: Tensor, inFloats: boolean): Int32Array;
  accuracy(
    context: Context,
    network: Native,
    data: NativeLabelled,
    inFloats: boolean,
  ): Data.Accuracy;
  weightBits(network: Native, layer: number): number;
  setWeight(context: Context, network: Native, place: WeightPlace, code: number): void;
  flipWeightBit(context: Context, network: Native, place: WeightPlace, bit: number): void;
  /** `options.report` returns whether to go on. */
  runFaultCampaign(
    context: Context,
    network: Native,
    data: NativeLabelled,
    options: Options,
  ): Data.FaultCampaign;

  explainQuantize(value: number, options: Options): Data.Step[];
  explainDequantize(code: number, options: Options): Data.Step[];
  explainDynamicParams(context: Context, values: Tensor, options: Options): Data.Step[];
  explainMatmul(a: Quantized, b: Quantized, index: Data.Index, options: Options): Data.Trace;
  explainRequantize(sums: Tensor, index: Data.Index, options: Options): Data.Step[];
  explainLayer(layer: Native, input: Quantized, index: Data.Index): Data.Trace;
  explainDynamicLinear(
    context: Context,
    layer: Native,
    input: Tensor,
    index: Data.Index,
  ): Data.Trace;

  diagnoseQuantize(
    context: Context,
    values: Tensor,
    seen: Tensor,
    options: Options,
  ): Data.Diagnosis;
  diagnoseDequantize(context: Context, tensor: Quantized, seen: Tensor): Data.Diagnosis;
  diagnoseMatmul(context: Context, a: Quantized, b: Quantized, seen: Tensor): Data.Diagnosis;
  diagnoseRequantize(
    context: Context,
    sums: Tensor,
    seen: Tensor,
    options: Options,
  ): Data.Diagnosis;
  diagnoseLayer(
    context: Context,
    layer: Native,
    input: Quantized,
    seen: Tensor,
    index: Data.Index | undefined,
  ): Data.Diagnosis;
  diagnoseDynamicLinear(
    context: Context,
    layer: Native,
    input: Tensor,
    seen: Tensor,
  ): Data.Diagnosis;
  trySlips(value: number, options: Options): Data.SlipResult[];

  writeTensor(format: string, tensor: Data.Tensor & { name: string }): Uint8Array<ArrayBuffer>;
  readStatedParams(text: string): Data.StatedParams | null;
  readTensor(bytes: Uint8Array, options: Data.ReadOptions): Data.ParsedTensor;
  measureError(original: ArrayLike<number>, approximate: ArrayLike<number>): Data.ErrorStatistics;
  errorsOf(original: ArrayLike<number>, approximate: ArrayLike<number>): Float32Array;
  histogramOf(values: ArrayLike<number>, bins: number): Data.Histogram;
  formatNumber(value: number, isFloat32: boolean): string;
  formatExact(value: number): string;
}

/** One instance of the module, and its context. */
export interface Core {
  call: Bindings;
  context: Native;
}
