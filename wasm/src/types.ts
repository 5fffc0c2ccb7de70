/**
 * The data that the API takes and returns. Results are plain objects and need no freeing.
 *
 * The build writes fields.ts from the core's tables of fields. This file chooses what is public,
 * and adds the options that only JavaScript has.
 */

import type * as Fields from "./fields.js";
import type { Index, OutOption, RuleOptions, ShapeOption, TensorLike } from "./primitives.js";

export type {
  Codes,
  Index,
  NestedNumbers,
  OneOrMany,
  OutOption,
  RuleOptions,
  ShapeOption,
  Tensor,
  TensorLike,
} from "./primitives.js";

export type {
  Accuracy,
  ActivationParams,
  CalibrationOptions,
  CampaignOptions,
  Closest,
  ConvGeometry,
  Diagnosis,
  DType,
  DynamicLinearOptions,
  ErrorStatistics,
  FaultCampaign,
  FaultSummary,
  FaultTrial,
  FloatLayer,
  Histogram,
  LabelledInputs,
  LayerKind,
  LayerOptions as LinearOptions,
  LayerReport,
  MatmulOptions as SaturationOption,
  Method,
  PackOptions,
  Params,
  ParamsOptions,
  ParsedTensor,
  Precision,
  ProductPair,
  Quantity,
  QuantizedTensor,
  ReadOptions,
  StatedParams,
  Rule as RuleInfo,
  Slip,
  SlipResult,
  Step,
  Term,
  Trace,
  Variant,
} from "./fields.js";

/** With a `scale` the parameters are used as given; without one they are calibrated. */
export interface QuantizeOptions
  extends Fields.ParamsOptions, Fields.CalibrationOptions, ShapeOption {}

export interface DynamicOptions extends Fields.DynamicOptions, ShapeOption {}

export interface ExplainOptions extends Fields.ParamsOptions, RuleOptions, ShapeOption {
  /** Where the value stands in a tensor of `shape`. Needed per channel and per block. */
  index?: Index;
}

export interface InputOptions extends Fields.InputOptions, OutOption<Int32Array> {}

export type BiasOptions = Pick<Fields.RequantizeOptions, "bias" | "integerBias">;

export interface RequantizeOptions extends Fields.RequantizeOptions, ShapeOption {}

export interface Conv2dOptions extends Fields.LayerOptions, Fields.ConvGeometry {}

export interface NetworkOptions extends Fields.NetworkConfig {
  /**
   * "default_qconfig" (the default), "default_per_channel_qconfig" or a PyTorch engine's name.
   * `activationOptions` and `weightOptions` each replace one half of it.
   */
  config?: string;
  /** Each narrows those codes to 2 to 8 bits, in place of a custom range or `reduceRange`. */
  activationBits?: number;
  weightBits?: number;
  /** Batches to calibrate on. */
  calibration?: readonly TensorLike[];
  /** Or the activations' parameters, where they are known. */
  activations?: Fields.ActivationParams;
}
