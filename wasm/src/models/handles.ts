/** A model and its runs, which keep the instance that holds the file alive. */

import type { Native } from "../bindings.js";
import {
  ExportOptions as EXPORT,
  QuantizeModelOptions,
  RunOptions as RUN,
  SessionOptions,
} from "../fields.js";
import { checked } from "../options.js";
import type * as Data from "../types.js";
import type { LayerRun, Model } from "./api.js";
import type { ModelBindings } from "./bindings.js";
import { campaignMethods } from "./campaign.js";
import { Held } from "./held.js";
import { callback, inSteps, join, writingTo } from "./host.js";
import { sessionHandle, toNatives } from "./session.js";
import type * as Models from "./types.js";

function runHandle(run: Held): LayerRun {
  return {
    ...run.call.results(run.native),
    explain: (index) => run.call.explain(run.native, index),
    weightPositions: (index) => run.call.weightPositions(run.native, index),
    diagnose: (expected, index) => run.call.diagnose(run.native, run.tensor(expected), index),
    dispose: () => run.dispose(),
  };
}

/** A quantized tensor as plain codes, and the options that say what they mean. */
function splitInput(
  input: Data.TensorLike | Data.QuantizedTensor,
): [Data.TensorLike, Models.RunOptions] {
  if (typeof input !== "object" || input === null || !("codes" in input)) return [input, {}];
  const { shape, codes, dtype, scale, zeroPoint } = input;
  if (typeof scale !== "number" || typeof zeroPoint !== "number") {
    throw new Error("a layer's input has one scale, but this tensor has one per channel or block");
  }
  return [
    { shape, values: codes },
    { inputDtype: dtype, inputScale: scale, inputZeroPoint: zeroPoint },
  ];
}

function toCamelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function methodsOf(
  model: Held,
  { layers, tensors }: Models.ModelDescription,
): Omit<Model, keyof Models.ModelDescription> {
  function save(): Uint8Array<ArrayBuffer>;
  function save(write: Models.Sink): void;
  function save(write?: Models.Sink) {
    const pieces: Uint8Array[] = [];
    model.call.save(model.native, writingTo(write ?? ((piece) => pieces.push(piece))));
    return write ? undefined : join(pieces);
  }

  function exportModel(
    options?: Models.ExportOptions,
  ): Models.ExportReport & { bytes: Uint8Array<ArrayBuffer> };
  function exportModel(options: Models.ExportOptions, write: Models.Sink): Models.ExportReport;
  function exportModel(options?: Models.ExportOptions, write?: Models.Sink) {
    // Here `input` is data, where the other calls that take it mean parameters.
    const { input, inputs } = options ?? {};
    const hasData = input !== undefined || inputs !== undefined;
    const { like, ...own } = checked(
      hasData ? { ...options, input: undefined, inputs: undefined } : options,
      EXPORT,
    );
    const pieces: Uint8Array[] = [];
    const report = model.call.export(
      model.native,
      {
        ...own,
        ruleOrEngine: like,
        input: input === undefined ? input : model.tensor(input),
        inputs: inputs === undefined ? inputs : toNatives(model, inputs),
      },
      writingTo(write ?? ((piece) => pieces.push(piece))),
    );
    return write ? report : { ...report, bytes: join(pieces) };
  }

  return {
    layer: (name) => layers[model.call.positionOfLayer(model.native, name)] as Models.ModelLayer,
    tensor: (name) =>
      tensors[model.call.positionOfTensor(model.native, name)] as Models.ModelTensor,
    params: (tensor) => model.call.params(model.native, tensor),
    groupOf: (tensor, index) => model.call.groupOf(model.native, tensor, index),
    codes: (tensor) => model.call.codes(model.native, tensor),
    values: (tensor) => model.call.values(model.native, tensor),
    unpack: (tensor) => model.call.unpackTensor(model.native, tensor),
    explainDecode: (tensor, index) => model.call.explainElement(model.native, tensor, index),
    elements: (tensor, first, count) => model.call.elements(model.native, tensor, first, count),

    missingParameters: (layer, options) =>
      model.call
        .missingParameters(model.native, layer, checked(options, RUN))
        .map(toCamelCase) as (keyof Models.RunOptions)[],
    exampleInput: (layer, options) =>
      model.call.exampleInput(model.native, layer, checked(options, [...RUN, "shape", "seed"])),
    run(layer, input, options) {
      const [values, implied] = splitInput(input);
      const own = { ...implied, ...checked(options, [...RUN, "shape"]) };
      const run = model.call.run(model.native, layer, model.tensor(values, own), own);
      return runHandle(new Held(model.call, run));
    },
    graphAsRun: (options) => model.call.graphAsRun(model.native, checked(options, SessionOptions)),
    session: (options) =>
      sessionHandle(
        new Held(model.call, model.call.session(model.native, checked(options, SessionOptions))),
      ),
    asDump: () => model.call.readDump(model.native),
    audit(options) {
      const { onProgress } = checked(options, ["onProgress"]);
      return model.call.audit(model.native, callback(inSteps(onProgress)));
    },

    setCode: (tensor, index, code) => model.call.setCode(model.native, tensor, index, code),
    flipBit: (tensor, index, bit) => model.call.flipBit(model.native, tensor, index, bit),
    setValue: (tensor, index, value) => model.call.setValue(model.native, tensor, index, value),
    ...campaignMethods(model),
    save,
    export: exportModel,
    quantizeModel(data, options) {
      const { onProgress, ...own } = checked(options, [...QuantizeModelOptions, "onProgress"]);
      const pieces: Uint8Array[] = [];
      const report = model.call.quantizeModel(
        model.native,
        toNatives(model, data),
        own,
        writingTo((piece) => pieces.push(piece)),
        callback(inSteps(onProgress)),
      );
      return { ...report, bytes: join(pieces) };
    },
    dispose: () => model.dispose(),
  };
}

export function modelHandle(call: ModelBindings, native: Native): Model {
  const description = call.describe(native);
  return { ...description, ...methodsOf(new Held(call, native), description) };
}
