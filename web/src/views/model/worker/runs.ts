/** Runs a layer, and keeps the run for the questions that follow. */

import type { Tensor, Trace } from "zeropoint";
import type { LayerRun, Model, ModelLayer, RunOptions, RunResults } from "zeropoint/models";
import type { OpenModel } from "./OpenModel";

export interface RunRequest {
  /** Equal keys mean equal requests. */
  key: string;
  layer: ModelLayer;
  options: RunOptions;
  /** Without it, the example input of `seed`. */
  input: Tensor | undefined;
  seed: number | undefined;
}

export interface Ran extends Pick<RunResults, "like" | "notes" | "codes"> {
  input: Tensor;
  /** Codes, floats or int32 sums, by the layer's form. */
  output: Tensor;
  /** The output without the edits, where any touch this layer. */
  unedited: ArrayLike<number> | undefined;
}

export interface Traced extends Trace {
  flat: number;
  /** For each term, the flat position of its weight. */
  weights: number[];
}

interface Kept {
  key: string;
  editsKey: string;
  run: LayerRun;
  input: Tensor;
  unedited: ArrayLike<number> | undefined;
}

const kept = new WeakMap<OpenModel, Kept>();

function outputOf({ shape, codes, values, accumulators }: RunResults): Tensor {
  return { shape, values: codes?.codes ?? values?.values ?? accumulators?.values ?? [] };
}

function outputOnly(model: Model, { layer, options }: RunRequest, input: Tensor) {
  const run = model.run(layer.name, input, options);
  run.dispose();
  return outputOf(run).values;
}

export function keptRun(open: OpenModel, request: RunRequest): Kept {
  const { model, editsKey } = open;
  const { key, layer, options, seed } = request;
  const last = kept.get(open);
  if (last?.key === key && last.editsKey === editsKey) return last;
  last?.run.dispose();
  kept.delete(open);

  const input = request.input ?? model.exampleInput(layer.name, { ...options, seed });
  const isEdited = [layer.weight, layer.bias].some((name) => open.changesTo(name).length > 0);
  const known = last?.key === key ? last.unedited : undefined;
  const unedited = isEdited
    ? (known ?? open.withoutEdits(() => outputOnly(model, request, input)))
    : undefined;
  const fresh = { key, editsKey, input, unedited, run: model.run(layer.name, input, options) };
  kept.set(open, fresh);
  return fresh;
}

/** Gives null while the layer still lacks a parameter. */
export function run(open: OpenModel, request: RunRequest): Ran | null {
  if (open.model.missingParameters(request.layer.name, request.options).length > 0) return null;
  const { run, input, unedited } = keptRun(open, request);
  const { like, notes, codes } = run;
  // A flat input takes its shape from the layer, and real values become codes.
  const taken = run.input ? { shape: run.input.shape, values: run.input.codes } : input;
  return {
    like,
    notes,
    codes,
    unedited,
    input: taken,
    output: outputOf(run),
  };
}

export function trace(open: OpenModel, request: RunRequest, flat: number): Traced {
  const { run } = keptRun(open, request);
  return { ...run.explain(flat), flat, weights: run.weightPositions(flat) };
}
