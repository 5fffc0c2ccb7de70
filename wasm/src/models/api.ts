/** What `openModel()` returns. Bad input throws an `Error` with the core's message. */

import type { Handle } from "../api.js";
import type * as Data from "../types.js";
import type * as Models from "./types.js";

/** One layer of a model, run on one input. Its results outlive it. */
export interface LayerRun extends Handle, Readonly<Models.RunResults> {
  /** One output, traced to the bit. */
  explain(index: Data.Index): Data.Trace;
  /** For each term of that trace, the flat position of its weight in the file's tensor. */
  weightPositions(index: Data.Index): number[];
  /** Tries every rule. With `index`, `expected` is that one output. */
  diagnose(expected: Data.TensorLike, index?: Data.Index): Data.Diagnosis;
}

/**
 * A run that kept every tensor. A tensor's key is the name of the layer that gives it, its own name,
 * its index in the file, or "input_0" and so on.
 */
export interface Recording extends Handle, Readonly<Models.RunResult> {
  tensor(key: string): Models.ModelOutput;
  /** The inputs, then each layer's output, named by their keys. */
  dump(): Models.ModelOutput[];
  /** One element of a layer's output, traced to the bit. */
  explain(key: string, index: Data.Index): Data.Trace;
  /** Finds the first layer that differs from a dump. One tensor alone stands for the first output. */
  compare(dump: Models.GivenTensors): Models.DumpComparison;
}

/** A whole model, made ready for one engine. Edits that are made later do not reach it. */
export interface Session extends Handle {
  run(inputs: Models.GivenTensors): Models.RunResult;
  /** The same, keeping every tensor on the way. */
  record(inputs: Models.GivenTensors): Recording;
}

/** An open model file. A tensor goes by its name in the file, or as "LAYER.weight" or "LAYER.bias". */
export interface Model extends Handle, Readonly<Models.ModelDescription> {
  /** One of `layers`, by name. The error for any other name suggests some. */
  layer(name: string): Models.ModelLayer;
  /** One of `tensors`, by its own name or as "LAYER.weight". */
  tensor(name: string): Models.ModelTensor;
  /** The parameters of a quantized tensor; null for any other. */
  params(tensor: string): Data.Params | null;
  /** The channel or block of one element: the position of its scale. */
  groupOf(tensor: string, index: Data.Index): number;
  /** The integers of a tensor, for use with `load()`'s calls. Without a scale in the file, it is 1. */
  codes(tensor: string): Data.QuantizedTensor;
  /** A tensor as float32, dequantized as its framework does if it has a scale. */
  values(tensor: string): Data.Tensor<Float32Array>;
  /** The codes and scales of a tensor that has a `packing`. */
  unpack(tensor: string): Models.UnpackedTensor;
  /** One value of such a tensor: where its bits lie, and how they combine. */
  explainDecode(tensor: string, index: Data.Index): Models.Decoding;
  /** Up to `count` elements as they are stored, codes or floats, from a flat position on. */
  elements(tensor: string, first: number, count: number): Float64Array;

  /** The graph that a session runs: with QDQ groups fused, or as `order` gives it. */
  graphAsRun(options?: Models.SessionOptions): Models.Graph;
  /** Throws, listing them all, if layers cannot run. */
  session(options?: Models.SessionOptions): Session;
  /** Every tensor of an archive such as an .npz file, for a session's inputs or for `compare`. */
  asDump(): Models.ModelOutput[];

  /** The options that a layer needs and its file lacks, such as "inputScale". */
  missingParameters(layer: string, options?: Models.RunOptions): (keyof Models.RunOptions)[];
  /** A small seeded input, spread over all that the layer takes. */
  exampleInput(layer: string, options?: Models.ExampleOptions): Data.Tensor<Float64Array>;
  /**
   * Runs a Linear or Conv2d on codes, or a dynamic one on real values. A quantized tensor, such as
   * the output of the layer before, brings its own dtype, scale and zero point.
   */
  run(
    layer: string,
    input: Data.TensorLike | Data.QuantizedTensor,
    options?: Models.RunOptions & Data.ShapeOption,
  ): LayerRun;

  /** What the model was made for, and where it is safe to run. It reads every weight. */
  audit(options?: Models.ProgressOption): Models.Audit;

  /** These change the model in memory; `save()` gives the file. Bit 0 is the lowest. */
  setCode(tensor: string, index: Data.Index, code: number): Models.Change;
  /** It takes an element of any type. */
  flipBit(tensor: string, index: Data.Index, bit: number): Models.Change;
  /** For a tensor of float32 or float64. */
  setValue(tensor: string, index: Data.Index, value: number): Models.Change;

  /** Runs a campaign of faults on the samples along the first axis. */
  faults(
    inputs: Models.GivenTensors,
    options?: Models.FaultOptions & Models.ProgressOption,
  ): Models.CampaignReport;
  /** Checks the same, and makes it ready to run in parts. */
  campaign(inputs: Models.GivenTensors, options?: Models.FaultOptions): Campaign;

  /** The file in its own format, with the changes and nothing else changed. */
  save(): Uint8Array<ArrayBuffer>;
  /** The same in pieces, which spares a large file a copy. */
  save(write: Models.Sink): void;

  /** The model's integers, for other tools and for hardware. */
  export(options?: Models.ExportOptions): Models.ExportReport & { bytes: Uint8Array<ArrayBuffer> };
  export(options: Models.ExportOptions, write: Models.Sink): Models.ExportReport;

  /** Quantizes a float model on one batch or several, as QDQ ONNX, and ranks its layers by error. */
  quantizeModel(
    data: Models.GivenTensors,
    options?: Models.QuantizeModelOptions & Models.ProgressOption,
  ): Models.QuantizeModelReport & { bytes: Uint8Array<ArrayBuffer> };
}

/** Trials of faults in a copy of a model. Those that are finished stay, whatever ends a run. */
export interface Campaign extends Handle {
  /** Runs up to `most` more trials, and says whether the campaign is complete. */
  run(options?: Models.ProgressOption & { most?: number }): boolean;
  report(): Models.CampaignReport;
  trialsAsCsv(): string;
  summaryAsCsv(): string;
}
