/** The way down from a layer to one output, and from that to one product and its weight. */

import { useMemo } from "preact/hooks";
import type { ModelLayer } from "zeropoint/models";
import { flatIndex, indexOf, sequence } from "../../../drawing/shape";
import { useReading } from "../../../form/useReading";
import type { ModelForm } from "../fields";
import { useAnswer, useSession } from "../session";
import type { Ran, Traced } from "../worker/runs";
import { canRun, channelAxis, outputAxisOfWeights } from "./anatomy";
import { readPosition, readRun } from "./readRun";

export type Drill = ReturnType<typeof useDrill>;

/** The output to open on: away from the padding, and far from a clamp, which would hide edits. */
function tellingOutput(layer: ModelLayer, { output, unedited }: Ran): number {
  const { shape } = output;
  const values = unedited ?? output.values;
  const axis = channelAxis(layer, shape);
  const centre = shape.map((length, along) => (along === 0 ? 0 : Math.floor(length / 2)));
  const places = sequence(0, shape[axis] ?? 0).map((one) =>
    flatIndex(shape, centre.with(axis, one)),
  );
  const found = Float64Array.from(places, (flat) => values[flat] ?? 0).sort();
  const middle = ((found[0] ?? 0) + (found.at(-1) ?? 0)) / 2;
  const distance = (flat: number) => Math.abs((values[flat] ?? 0) - middle);
  return places.reduce(
    (best, flat) => (distance(flat) < distance(best) ? flat : best),
    places[0] ?? 0,
  );
}

function weightOfGreatestProduct({ terms, weights }: Traced): number | undefined {
  const sizes = terms.map(({ product }) => Math.abs(product));
  return weights[sizes.indexOf(sizes.reduce((a, b) => Math.max(a, b), 0))];
}

export function useDrill(form: ModelForm, layer: ModelLayer) {
  const { state, tensorNamed } = useSession();
  const weightShape = tensorNamed(layer.weight)?.shape;

  const reading = useReading(form, (read) => readRun(read, layer), [layer]);
  const request = canRun(layer) && !reading.stale ? reading.value : undefined;
  const run = useAnswer(request && ((worker, state) => worker.run(state, request)), [
    request?.key,
    state.edits,
  ]);
  const ran = run.value ?? undefined;
  const shape = ran?.output.shape;

  const cell = useReading(form, (read) => readPosition(read, "cell", shape), [ran]);
  const fallback = useMemo(() => ran && tellingOutput(layer, ran), [ran]);
  const output = (cell.stale ? undefined : cell.value) ?? fallback ?? 0;
  const isTraceable = ran && run.isCurrent && !run.problem && ran.output.values.length > 0;
  const trace = useAnswer(
    isTraceable && request ? (worker, state) => worker.trace(state, request, output) : undefined,
    [ran, output],
  );
  const traced = ran && trace.value;

  const chosen = useReading(form, (read) => readPosition(read, "weight", weightShape));
  const greatest = useMemo(() => traced && weightOfGreatestProduct(traced), [traced]);
  const weight = (chosen.stale ? undefined : chosen.value) ?? greatest ?? 0;

  const outputText = (flat: number) => (shape ? indexOf(shape, flat).join(", ") : form.values.cell);
  const weightText = (flat: number) => indexOf(weightShape ?? [], flat).join(", ");

  /** The output at the same place, in the channel that a weight feeds. */
  function outputFedBy(flat: number): number {
    if (!shape || !weightShape) return output;
    const channel = indexOf(weightShape, flat)[outputAxisOfWeights(layer)] ?? 0;
    const index = indexOf(shape, output);
    index[channelAxis(layer, shape)] = channel;
    return flatIndex(shape, index);
  }

  return {
    request,
    ran,
    traced,
    output,
    weight,
    /** The position of the selected weight among the trace's terms, or -1. */
    product: useMemo(() => traced?.weights.indexOf(weight) ?? -1, [traced, weight]),
    problem: run.problem ?? trace.problem,
    stale: reading.stale || run.problem !== undefined,
    /** Whether the core has asked for parameters. */
    waits: run.value === null,
    /** The selection as link fields, so that it stays put while an edit moves the numbers. */
    pinned: { cell: outputText(output), weight: weightText(weight) },
    selectOutput: (flat: number) =>
      form.set({ cell: outputText(flat), weight: "" }, { continuous: true }),
    selectWeight: (flat: number) =>
      form.set(
        { cell: outputText(outputFedBy(flat)), weight: weightText(flat) },
        { continuous: true },
      ),
  };
}
