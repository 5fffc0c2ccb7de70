import { useMemo } from "preact/hooks";
import type { GivenTensors, Graph, GraphValue } from "zeropoint/models";
import { sizeOf } from "../../../drawing/shape";
import type { FieldReader } from "../../../form/FieldReader";
import { useReading } from "../../../form/useReading";
import { useCore } from "../../../core";
import type { ModelField, ModelForm } from "../fields";
import { fetchSeven } from "../samples";
import { useAnswer, useSession } from "../session";
import type { WholeRequest } from "../worker/wholeRuns";

export function inputsOf(graph: Graph): GraphValue[] {
  return graph.inputs.flatMap((input) => graph.values.filter(({ name }) => name === input));
}

/** Something to look at until the user gives an input: stripes, as fractions or as small codes. */
function stripes({ shape, dtype }: GraphValue) {
  const full = dtype === "float32" ? 100 : 1;
  return {
    shape,
    values: Float64Array.from({ length: sizeOf(shape) }, (_, flat) => ((flat * 7) % 101) / full),
  };
}

function readInput(read: FieldReader<ModelField>, wanted: GraphValue | undefined) {
  if (read.isBlank("model_input")) return undefined;
  const { shape, values, isFloat, params } = read.tensor(
    "model_input",
    wanted?.dtype === "int8" ? "int8" : undefined,
  );
  // A Float32Array says that even whole numbers are real values, as a quantized printout's are.
  return { shape, values: isFloat || params ? Float32Array.from(values) : values };
}

/** The run that the link asks for. `dump` is a file, which no link can hold. */
export function useWholeRun(form: ModelForm, graph: Graph, layer: string, dump: File | undefined) {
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
  const { engine, against, model_input: text } = form.values;
  const until = stops ? layer : undefined;

  const request = useMemo((): WholeRequest | undefined => {
    if (typed.stale || (isDigits && !seven)) return undefined;
    const example = (): GivenTensors | undefined =>
      seven
        ? { shape: seven.shape, values: seven.values }
        : inputs.every(({ shape }) => sizeOf(shape) <= 1 << 24)
          ? inputs.map(stripes)
          : undefined;
    return {
      key: JSON.stringify([text, engine, against, until, dump?.name, dump?.lastModified]),
      options: { like: engine || undefined, until },
      input: typed.value ?? (dump ? undefined : example()),
      against: against || undefined,
      dump,
    };
  }, [typed.value, typed.stale, seven, engine, against, until, dump]);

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
    pixels: (typed.value ?? seven)?.values,
  };
}

export type WholeDrill = ReturnType<typeof useWholeRun>;
