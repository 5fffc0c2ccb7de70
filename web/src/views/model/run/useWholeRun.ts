import { useMemo } from "preact/hooks";
import type { Graph, GraphValue } from "zeropoint/models";
import type { FieldReader } from "../../../form/FieldReader";
import { useReading } from "../../../form/useReading";
import { useCore } from "../../../core";
import type { ModelField, ModelForm } from "../fields";
import { fetchSeven } from "../samples";
import { useAnswer, useSession } from "../session";
import { inputsOf } from "../worker/exampleInputs";
import type { WholeRequest } from "../worker/wholeRuns";

export interface OrderedGraph {
  graph: Graph;
  /** The one that gave it, for a file that has no graph. */
  order: string;
}

export function readInput(read: FieldReader<ModelField>, wanted: GraphValue | undefined) {
  if (read.isBlank("model_input")) return undefined;
  const { shape, values, isFloat, params } = read.tensor(
    "model_input",
    wanted?.dtype === "int8" ? "int8" : undefined,
  );
  // A Float32Array says that even whole numbers are real values, as a quantized printout's are.
  return { shape, values: isFloat || params ? Float32Array.from(values) : values };
}

/** The run that the link asks for. `dump` is a file, which no link can hold. */
export function useWholeRun(
  form: ModelForm,
  { graph, order }: OrderedGraph,
  layer: string,
  dump: File | undefined,
) {
  const zp = useCore();
  const { source, edits } = useSession().state;
  const inputs = useMemo(() => inputsOf(graph), [graph]);
  const isDigits = source.key === "digits";
  const seven = useAnswer(
    isDigits ? async () => zp.readTensor(await fetchSeven()) : undefined,
    [],
  ).value;
  const typed = useReading(form, (read) => readInput(read, inputs[0]));
  const stops = useReading(form, (read) => read.flag("until")).value;
  const saturatePairs = useReading(form, (read) => read.flag("saturate_pairs")).value;
  const { engine, against, model_input: text } = form.values;
  const until = stops ? layer : undefined;

  const request = useMemo((): WholeRequest | undefined => {
    if (typed.stale || (isDigits && !seven)) return undefined;
    const example = dump ? undefined : seven && { shape: seven.shape, values: seven.values };
    const options = { like: engine || undefined, order, saturatePairs, until };
    return {
      key: JSON.stringify([text, options, against, dump?.name, dump?.lastModified]),
      options,
      input: typed.value ?? example,
      against: against || undefined,
      dump,
    };
  }, [typed.value, typed.stale, seven, engine, order, saturatePairs, against, until, dump]);

  const { value: run, problem } = useAnswer(
    request && ((worker, state) => worker.runWhole(state, request)),
    [request, edits],
  );
  return {
    request,
    run,
    problem,
    stale: !request || problem !== undefined,
    inputs,
    channelAxis: graph.framework === "tflite" ? 3 : 1,
    pixels: (typed.value ?? seven)?.values,
  };
}

export type WholeDrill = ReturnType<typeof useWholeRun>;
