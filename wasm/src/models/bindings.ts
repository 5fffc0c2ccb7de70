/** The functions that wasm/models exposes through Embind. */

import type { Bindings, Native } from "../bindings.js";
import type * as Data from "../types.js";
import type * as Models from "./types.js";

type Options = object;

/** A function for the core to call. It returns its error, as the bindings do. */
export type Callback<Arguments extends unknown[]> = (...args: Arguments) => unknown;

export interface Host {
  inflate: Callback<[deflated: Uint8Array, inflated: Uint8Array]>;
  /** Gives a file from `allocateFile`. */
  openExternal: Callback<[name: string]>;
  progress: Callback<[fraction: number]>;
  packing: Models.PackingOptions;
}

export interface NativeTensor extends Data.Tensor {
  name: string;
  params?: Data.ParamsOptions;
}

export interface ModelBindings extends Pick<Bindings, "readTensor"> {
  allocateFile(size: number): Native;
  /** A view of wasm memory, which is good only until the next allocation. */
  bytesOf(file: Native): Uint8Array;
  open(file: Native, host: Host): Native;

  openSlices(size: number, read: Callback<[number, Uint8Array]>, host: Host): Native;
  describe(model: Native): Models.ModelDescription;
  positionOfLayer(model: Native, layer: string): number;
  positionOfTensor(model: Native, tensor: string): number;
  params(model: Native, tensor: string): Data.Params | null;
  groupOf(model: Native, tensor: string, index: Data.Index): number;
  codes(model: Native, tensor: string): Data.QuantizedTensor;
  values(model: Native, tensor: string): Data.Tensor<Float32Array>;
  unpackTensor(model: Native, tensor: string): Models.UnpackedTensor;
  explainElement(model: Native, tensor: string, index: Data.Index): Models.Decoding;
  elements(model: Native, tensor: string, first: number, count: number): Float64Array;
  setCode(model: Native, tensor: string, index: Data.Index, code: number): Models.Change;
  setValue(model: Native, tensor: string, index: Data.Index, value: number): Models.Change;
  flipBit(model: Native, tensor: string, index: Data.Index, bit: number): Models.Change;
  audit(model: Native, progress: Host["progress"]): Models.Audit;
  save(model: Native, write: Callback<[Uint8Array]>): void;
  export(model: Native, options: Options, write: Callback<[Uint8Array]>): Models.ExportReport;

  quantizeModel(
    model: Native,
    data: NativeTensor[],
    options: Options,
    write: Callback<[Uint8Array]>,
    progress: Host["progress"],
  ): Models.QuantizeModelReport;

  graphAsRun(model: Native, options: Options): Models.Graph;
  session(model: Native, options: Options): Native;
  readDump(model: Native): Models.ModelOutput[];
  runSession(session: Native, inputs: NativeTensor[]): Models.RunResult;
  record(session: Native, inputs: NativeTensor[]): Native;
  recordedResult(recording: Native): Models.RunResult;
  recordedTensor(recording: Native, key: string): Models.ModelOutput;
  recordedDump(recording: Native): Models.ModelOutput[];
  explainRecorded(recording: Native, key: string, index: Data.Index): Data.Trace;
  compareDump(recording: Native, dump: NativeTensor[]): Models.DumpComparison;

  campaign(model: Native, inputs: NativeTensor[], options: Options): Native;
  runTrials(campaign: Native, progress: Host["progress"], most: number | undefined): boolean;
  campaignReport(campaign: Native): Models.CampaignReport;
  trialsAsCsv(campaign: Native): string;
  summaryAsCsv(campaign: Native): string;

  missingParameters(model: Native, layer: string, options: Options): string[];
  exampleInput(model: Native, layer: string, options: Options): Data.Tensor<Float64Array>;
  run(model: Native, layer: string, input: Data.Tensor, options: Options): Native;
  results(run: Native): Models.RunResults;
  explain(run: Native, index: Data.Index): Data.Trace;
  weightPositions(run: Native, index: Data.Index): number[];
  diagnose(run: Native, seen: Data.Tensor, index: Data.Index | undefined): Data.Diagnosis;
}
