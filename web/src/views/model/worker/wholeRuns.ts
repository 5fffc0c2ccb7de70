/** Runs the whole model, and keeps every tensor for the questions that follow. */

import type { Tensor, Trace } from "zeropoint";
import type {
  DumpComparison,
  GivenTensors,
  ModelOutput,
  Recording,
  RunResult,
  SessionOptions,
} from "zeropoint/models";
import { onExample } from "./exampleInputs";
import type { OpenModel } from "./OpenModel";
import { readArchive } from "./samples";

export interface WholeRequest {
  /** Equal keys mean equal requests. */
  key: string;
  options: SessionOptions;
  /** Without it, the dump holds the inputs, or else an example runs. */
  input: GivenTensors | undefined;
  /** What to compare with: a dump, else another engine, else the model without its edits. */
  dump: File | undefined;
  against: string | undefined;
}

export interface WholeRun extends Omit<RunResult, "profile"> {
  inputShape: number[] | undefined;
  /** Whether it ran on stripes, for want of an input. */
  isExample: boolean;
  comparison: (DumpComparison & { other: "dump" | "engine" | "unedited" }) | undefined;
}

export interface Activation {
  layer: string;
  output: ModelOutput;
  /** The same in the other engine, or without the edits. */
  other: Tensor["values"] | undefined;
}

interface Kept {
  key: string;
  ours: Recording;
  theirs: Recording | undefined;
  dump: ModelOutput[] | undefined;
}

const kept = new WeakMap<OpenModel, Kept>();

async function keptRun(open: OpenModel, request: WholeRequest): Promise<Kept> {
  const key = request.key + open.editsKey;
  const last = kept.get(open);
  if (last?.key === key) return last;
  last?.ours.dispose();
  last?.theirs?.dispose();
  kept.delete(open);

  const dump = request.dump && (await readArchive(request.dump));
  function record(other: SessionOptions = {}): Recording {
    const options = { ...request.options, ...other };
    const session = open.model.session(options);
    const given = request.input ?? dump;
    try {
      return given
        ? session.record(given)
        : onExample(open.graphAsRun(options.order), (inputs) => session.record(inputs));
    } finally {
      session.dispose();
    }
  }
  const fresh: Kept = { key, dump, ours: record(), theirs: undefined };
  try {
    if (!dump && request.against)
      fresh.theirs = record({ like: request.against, saturatePairs: false });
    else if (!dump && open.editsKey) fresh.theirs = open.withoutEdits(record);
  } catch (error) {
    fresh.ours.dispose();
    throw error;
  }
  kept.set(open, fresh);
  return fresh;
}

export async function runWhole(open: OpenModel, request: WholeRequest): Promise<WholeRun> {
  const { ours, theirs, dump } = await keptRun(open, request);
  const { like, exact, inexactLayers, outputs, notes } = ours;
  const tensors = dump ?? theirs?.dump();
  const other = dump ? "dump" : request.against ? "engine" : "unedited";
  return {
    like,
    exact,
    inexactLayers,
    outputs,
    inputShape: open.model.graph?.inputs.length === 0 ? undefined : ours.tensor("input_0").shape,
    isExample: !request.input && !dump,
    notes: [...new Set([...notes, ...(theirs?.exact === false ? theirs.notes : [])])],
    comparison: tensors && { ...ours.compare(tensors), other },
  };
}

export async function activation(
  open: OpenModel,
  request: WholeRequest,
  layer: string,
): Promise<Activation> {
  const { ours, theirs } = await keptRun(open, request);
  const other = theirs?.tensor(layer);
  return {
    layer,
    output: ours.tensor(layer),
    other: other && ("codes" in other ? other.codes : other.values),
  };
}

export async function traceActivation(
  open: OpenModel,
  request: WholeRequest,
  layer: string,
  flat: number,
): Promise<Trace> {
  return (await keptRun(open, request)).ours.explain(layer, flat);
}
