/** The data of model files. `null` means that the file does not record it. */

import type * as Fields from "../fields.js";
import type { ShapeOption, TensorLike } from "../primitives.js";

export type {
  ActivationRecord as Activation,
  Audit,
  BitFlip,
  BitRun,
  Decoding,
  PackingOptions,
  StoredField,
  TensorPacking,
  UnpackedTensor,
  CampaignReport,
  Change,
  Estimate,
  FaultOptions,
  ModelTrial,
  TrialSummary,
  Difference,
  DumpComparison,
  Evidence,
  Graph,
  GraphNode,
  GraphValue,
  ModelOutput,
  LayerTime,
  RunProfile,
  RunResult,
  SessionOptions,
  ExportFormat,
  LayerScore,
  OutputMove,
  PortCost,
  QuantizeModelOptions,
  QuantizeModelReport,
  ExportReport,
  LayerAudit,
  LayerForm,
  LayerRun as RunResults,
  ModelLayer,
  ModelTensor,
  Range,
  RunOptions,
  Verdict,
  WeightAxes,
  WindowRecord as ConvWindow,
} from "../fields.js";

export type ModelFormat = Fields.ModelDescription["format"];

export interface ModelDescription extends Fields.ModelDescription {
  /** The rule that layers run under, unless another is asked for. */
  like: string;
}

/** A File is a Blob, and is read piece by piece. */
export type FileContent = Uint8Array | ArrayBuffer | Blob;

/** A file that is too large for memory. Of GGUF and safetensors, only what is needed is read. */
export interface FileSlices {
  size: number;
  /** Fills `slice` from an offset on. It must not keep the slice. */
  read(offset: number, slice: Uint8Array): unknown;
}

export interface ProgressOption {
  /** Is told, from 0 to 1, how far the work has come. What it throws ends the work. */
  onProgress?: (fraction: number) => void;
}

export interface OpenOptions extends ProgressOption, Fields.PackingOptions {
  /** An ONNX model's data files, by their names or last parts; or a GPTQ checkpoint's config.json. */
  externalData?: Readonly<Record<string, FileContent>>;
}

export interface ExportOptions extends Fields.ExportOptions {
  /** The model's inputs, where they are several or have types of their own. */
  inputs?: GivenTensors;
}

export interface ExampleOptions extends Fields.RunOptions, ShapeOption {
  seed?: number;
}

/** Where codes are wanted, a Float32Array is quantized, and so are plain numbers with fractions. */
export type GivenTensor = TensorLike | Fields.QuantizedTensor | Fields.ModelOutput;

/** One tensor, a list of `{ shape, values }` and the like, or an object that has them by key. */
export type GivenTensors =
  GivenTensor | readonly GivenTensor[] | Readonly<Record<string, GivenTensor>>;

/** Takes the pieces of a file, in order, and may keep them. */
export type Sink = (piece: Uint8Array<ArrayBuffer>) => void;
