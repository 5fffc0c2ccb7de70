/** The data that the API takes and returns. Results are plain objects and need no freeing. */

export type DType =
  "uint8" | "int8" | "uint4" | "int4" | "uint2" | "int2" | "uint16" | "int16" | "int32";

/** Types narrower than a byte hold one code per element. */
export type Codes = Uint8Array | Int8Array | Uint16Array | Int16Array | Int32Array;

export type NestedNumbers = number | readonly NestedNumbers[];

/** Values in row-major order. */
export interface Tensor<Values = ArrayLike<number>> {
  shape: readonly number[];
  values: Values;
}

/** A number, nested arrays, a typed array (flat, unless the options give a shape) or a Tensor. */
export type TensorLike = NestedNumbers | ArrayLike<number> | Tensor;

export type OneOrMany = number | ArrayLike<number>;

/** A flat row-major position, or one index per axis. */
export type Index = number | readonly number[];

export interface RuleOptions {
  /** One of `rules`; "pytorch" by default. */
  like?: string;
  /** Imitates a build of the framework without fused multiply-add. */
  unfused?: boolean;
}

export interface ShapeOption {
  /** The shape of a flat array. */
  shape?: readonly number[];
}

export interface OutOption<Result> {
  /** Receives the result. A new array each call can cost more than the arithmetic does. */
  out?: Result;
}

interface GridOptions {
  /** "uint8" by default. PyTorch's spellings, such as "quint8", are accepted. */
  dtype?: DType | (string & {});
  /** The channel axis, or the axis that blocks run along. A negative axis counts from the end. */
  axis?: number | null;
  /** Neighbours along `axis` (the last by default) that share a scale. */
  blockSize?: number;
  /** A custom range, which calibration aims at and codes clamp to. */
  quantMin?: number;
  quantMax?: number;
  /** Halves the range that calibration aims at. Codes still clamp to the whole range. */
  reduceRange?: boolean;
  /** Adds z before rounding, and lets it lie outside the range. */
  floatZeroPoint?: boolean;
}

export interface ParamsOptions extends GridOptions {
  scale?: OneOrMany;
  /** As many as there are scales, or one for all. */
  zeroPoint?: OneOrMany;
  /** Sets the range that codes clamp to apart from `quantMin` and `quantMax`. */
  clampMin?: number;
  clampMax?: number;
}

/** Checked parameters. They serve as `ParamsOptions` too. */
export interface Params {
  dtype: DType;
  /** One number per tensor; a list per channel or per block. */
  scale: number | number[];
  zeroPoint: number | number[];
  axis: number | null;
  blockSize: number;
  floatZeroPoint: boolean;
  /** The range that calibration aimed at. */
  quantMin: number;
  quantMax: number;
  /** The range that codes clamp to. */
  clampMin: number;
  clampMax: number;
}

export interface QuantizedTensor extends Params {
  shape: number[];
  codes: Codes;
}

export type Method = "min-max" | "moving-average" | "percentile" | "histogram";

export interface CalibrationOptions extends GridOptions, RuleOptions {
  symmetric?: boolean;
  method?: Method;
  /** The weight of each new batch in a moving average; 0.01 by default. */
  averagingConstant?: number;
  /** The upper cut, 99.99 by default. The lower cut mirrors it. */
  percentile?: number;
  /** The smallest scale. By default it is the rule's. */
  eps?: number;
}

/** With a `scale` the parameters are used as given; without one they are calibrated. */
export interface QuantizeOptions extends ParamsOptions, CalibrationOptions, ShapeOption {}

export interface DynamicOptions extends RuleOptions, ShapeOption {
  dtype?: "uint8" | "int8";
  reduceRange?: boolean;
}

export interface ExplainOptions extends ParamsOptions, RuleOptions, ShapeOption {
  /** Where the value stands in a tensor of `shape`. Needed per channel and per block. */
  index?: Index;
}

export interface PackOptions {
  /** [K, N], or [N, K] with the layout "NxK". */
  shape: readonly number[];
  layout?: "KxN" | "NxK";
  /** One, or one for each of the N outputs. */
  zeroPoint?: OneOrMany;
}

export interface InputOptions extends OutOption<Int32Array> {
  /** [M, K]. */
  shape: readonly number[];
  zeroPoint?: number;
}

export interface SaturationOption {
  /** Clips each sum of two neighbouring products to 16 bits, as on x86 without VNNI. */
  saturatePairs?: boolean;
}

export interface BiasOptions {
  /** One real value per output channel. */
  bias?: ArrayLike<number>;
  /** Or codes at scale inputScale × weightScale, as ONNX and TFLite files hold them. */
  integerBias?: ArrayLike<number>;
}

export interface RequantizeOptions extends BiasOptions, RuleOptions, ShapeOption {
  inputScale?: number;
  /** One, or one per channel along the last axis. */
  weightScale?: OneOrMany;
  /** Takes a single weight scale for one channel's, which some rules treat apart from a tensor's. */
  perChannel?: boolean;
  /** Stands in for the ratio of the scales: multiplier × 2^(shift − 31). For fixed-point rules. */
  fixedPoint?: { multiplier: number; shift: number };
  output: ParamsOptions;
  relu?: boolean;
}

export interface LinearOptions extends BiasOptions, RuleOptions, SaturationOption {
  /** [N, K], or [out, in / groups, height, width]; per tensor, or per channel on axis 0. */
  weight: QuantizedTensor;
  input: ParamsOptions;
  output: ParamsOptions;
  relu?: boolean;
}

/** Each is one number or [height, width]; padding may be [top, left, bottom, right]. */
export interface ConvGeometry {
  stride?: OneOrMany;
  padding?: OneOrMany;
  dilation?: OneOrMany;
  groups?: number;
}

export interface Conv2dOptions extends LinearOptions, ConvGeometry {}

export interface DynamicLinearOptions extends RuleOptions, SaturationOption {
  weight: QuantizedTensor;
  bias?: ArrayLike<number>;
  relu?: boolean;
  reduceRange?: boolean;
}

export type LayerKind = "linear" | "conv2d" | "relu" | "sigmoid" | "max_pool" | "flatten";

export interface FloatLayer extends ConvGeometry {
  kind: LayerKind;
  weight?: TensorLike;
  bias?: ArrayLike<number>;
  /** The window of max_pool, 2 by default, and its stride unless that is given. */
  kernelSize?: OneOrMany;
}

export interface ActivationParams {
  input: ParamsOptions;
  /** One for each linear and conv2d layer, in order. */
  outputs: readonly ParamsOptions[];
}

export interface NetworkOptions extends RuleOptions, SaturationOption {
  /** "default_qconfig" (the default), "default_per_channel_qconfig" or a PyTorch engine's name. */
  config?: string;
  /** Each replaces that half of `config`. */
  activationOptions?: CalibrationOptions;
  weightOptions?: CalibrationOptions;
  /** Each narrows those codes to 2 to 8 bits, in place of a custom range or `reduceRange`. */
  activationBits?: number;
  weightBits?: number;
  /** Batches to calibrate on. */
  calibration?: readonly TensorLike[];
  /** Or the activations' parameters, where they are known. */
  activations?: ActivationParams;
}

export interface ErrorStatistics {
  maxAbs: number;
  rms: number;
  /** Signal over noise power in decibels; infinite where there is no error. */
  sqnrDb: number;
  /** The pairs that were not finite, and so count in none of these. */
  leftOut: number;
}

export interface LayerReport {
  kind: LayerKind;
  output: QuantizedTensor;
  error: ErrorStatistics;
}

/** Counts of the finite values in equal bins from the least to the greatest. */
export interface Histogram {
  min: number;
  max: number;
  counts: number[];
}

export type Precision = "integer" | "float32" | "float64";

/** A named number in a calculation. */
export interface Quantity {
  symbol: string;
  value: number;
  precision: Precision;
  /** The value as people read it: its shortest digits, or its bits in a "bits" step. */
  text: string;
}

/** One operation of a calculation, as the scalar reference performed it. */
export interface Step {
  /** A stable name, such as "scale", "round", "shift" or "clamp". */
  id: string;
  title: string;
  /** The operation in symbols, such as "r + z". An underscore starts a subscript. */
  formula: string;
  /** The same with the operands filled in: "8 + 1". */
  worked: string;
  operands: Quantity[];
  result: Quantity;
  explanation: string;
  event: "" | "tie" | "near-tie" | "clamped" | "nan" | "saturated";
  note: string;
}

/** One product of stored codes, before zero points are taken out. */
export interface Term {
  input: number;
  weight: number;
  product: number;
  runningSum: number;
}

/** Two neighbouring products that share a 16-bit lane. `exact - kept` is lost. */
export interface ProductPair {
  /** The position of the first of the two among the terms. */
  first: number;
  exact: number;
  kept: number;
}

/** One output of a matrix product or a layer. */
export interface Trace {
  terms: Term[];
  /** Filled only when pair saturation is emulated. */
  pairs: ProductPair[];
  steps: Step[];
}

/** A named rule and its switches. It serves as options too. */
export interface Variant {
  like: string;
  saturatePairs: boolean;
  unfused: boolean;
}

/** A common mistake. */
export interface Slip {
  id: string;
  formula: string;
  explanation: string;
}

export interface SlipResult extends Slip {
  code: number;
}

/** The rule that reproduces the most outputs, where none reproduces all. */
export interface Closest extends Variant {
  differing: number;
  /** The flat position of the first output that differs, and the two values there. */
  index: number;
  computed: number;
  expected: number;
  steps: Step[];
  /** The position in `steps` of the first that cannot lead to `expected`. */
  partingStep: number;
  explanation: string;
}

/** Which rule gave my number? */
export interface Diagnosis {
  /** The rules that reproduce every output. A switch is on only where the match needs it. */
  matches: Variant[];
  /** Where no rule matches, the mistakes that do. */
  slips: Slip[];
  closest: Closest | null;
  /** The rules that do not take this input. */
  refusals: { like: string; reason: string }[];
  summary: string;
}

export interface ReadOptions {
  /** The type of the codes that are expected, unless the text declares one. As int8, 0xFF is -1. */
  dtype?: DType | undefined;
}

export interface ParsedTensor extends Tensor<Float64Array> {
  /** What the reader skipped or assumed, one sentence each. */
  notes: string[];
  /** Set for the printout of a quantized tensor, whose values are real ones and not its codes. */
  params?: Params;
  /** The integer type that the source states: a .npy file's, a printout's, a C declaration's. */
  dtype?: DType;
}

export interface RuleInfo {
  name: string;
  /** For people, such as "ONNX Runtime". */
  title: string;
  /** The commoner rule that this is a variation of, or "". */
  variationOf: string;
}
