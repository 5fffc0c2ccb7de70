import { useMemo } from "preact/hooks";
import type { ModelLayer } from "zeropoint/models";
import { LocalStepPlayer } from "../../../components/StepPlayer";
import { TakeOut } from "../../../components/TakeOut";
import { describeIndex, describeShape, indexOf } from "../../../drawing/shape";
import { useReading } from "../../../form/useReading";
import { ElementEditor } from "../ElementEditor";
import type { ModelForm } from "../fields";
import { ActivationGrid } from "../grid/ActivationGrid";
import { digitsOf, StoredGrid } from "../grid/StoredGrid";
import { kindOf, useStored } from "../grid/useStored";
import { readPosition } from "../layer/readRun";
import { Name } from "../Name";
import { Problem } from "../Problem";
import { useAnswer, useSession } from "../session";
import type { Activation, WholeRequest } from "../worker/wholeRuns";
import { elementsOf, ElementValue } from "./Verdict";

interface LayerOutputProps {
  form: ModelForm;
  /** A node of the graph, which need not be a layer of the file's. */
  name: string;
  channelAxis: number;
  isInexact: boolean;
  /** Unset while there is no run. */
  request: WholeRequest | undefined;
}

/** One layer in the midst of the run: what it gave, the steps of any element, and its weights. */
export function LayerOutput({ form, name, channelAxis, isInexact, request }: LayerOutputProps) {
  const { model, state, tensorNamed } = useSession();
  const layer = model.layers.find((one) => one.name === name);
  const { value, problem } = useAnswer(
    request && ((worker, open) => worker.activation(open, request, name)),
    [request, state.edits],
  );
  return (
    <section class="card model-layer-output" aria-label="The selected layer" data-part="activation">
      <h2>
        <Name>{name}</Name>
      </h2>
      {isInexact && <p class="note">The engine’s own bits may differ in this layer.</p>}
      <Problem>{problem}</Problem>
      {value && request && !problem && (
        <Elements
          key={value.output.shape.join()}
          form={form}
          activation={value}
          channelAxis={channelAxis}
          request={request}
        />
      )}
      {layer && tensorNamed(layer.weight) && <Weights form={form} layer={layer} />}
    </section>
  );
}

function Elements(props: {
  form: ModelForm;
  activation: Activation;
  channelAxis: number;
  request: WholeRequest;
}) {
  const { form, activation, channelAxis, request } = props;
  const { layer, output, other } = activation;
  const { shape, dtype } = output;
  const { edits } = useSession().state;
  const cell = useReading(form, (read) => readPosition(read, "cell", shape));
  const flat = (!cell.stale && cell.value) || 0;
  const tensor = useMemo(() => ({ shape, values: elementsOf(output) }), [output]);
  const trace = useAnswer(
    tensor.values.length > 0
      ? (worker, state) => worker.traceActivation(state, request, layer, flat)
      : undefined,
    [request, edits, flat],
  );
  const differs = (at: number) => other !== undefined && !Object.is(other[at], tensor.values[at]);
  const index = describeIndex(shape, flat);
  const isImage =
    shape.length === 4 &&
    shape.some((length, axis) => axis > 0 && axis !== channelAxis && length > 1);
  return (
    <>
      <ActivationGrid
        label="Output"
        tensor={tensor}
        channelAxis={isImage ? channelAxis : undefined}
        kind={kindOf(output)}
        digits={digitsOf(dtype)}
        selected={flat}
        markOf={(at) => (differs(at) ? `${other?.[at]} in the other run` : undefined)}
        onSelect={(at) => form.set({ cell: indexOf(shape, at).join(", ") }, { continuous: true })}
      />
      <Problem>{form.feedback.cell?.problem ?? trace.problem}</Problem>
      <p>
        Of this {dtype} tensor, {describeShape(shape)}, element {index} is{" "}
        <output aria-label="selected output">
          <ElementValue output={output} value={tensor.values[flat]} />
        </output>
        {differs(flat) && (
          <>
            , and in the other run <ElementValue output={output} value={other?.[flat]} />
          </>
        )}
        .
      </p>
      <TakeOut noun="output" tensor={tensor} params={"codes" in output ? output : undefined} />
      {trace.value && (
        <LocalStepPlayer label={`Steps of output ${index}`} steps={trace.value.steps} />
      )}
    </>
  );
}

function Weights({ form, layer }: { form: ModelForm; layer: ModelLayer }) {
  const tensor = useSession().tensorNamed(layer.weight);
  const weight = useReading(form, (read) => readPosition(read, "weight", tensor?.shape));
  const stored = useStored(tensor, weight.value ?? 0);
  if (!stored) return null;
  return (
    <>
      <h3 class="eyebrow">Its weights</h3>
      <StoredGrid
        label="Weights"
        stored={stored}
        onSelect={(flat) =>
          form.set({ weight: indexOf(stored.tensor.shape, flat).join(", ") }, { continuous: true })
        }
      />
      <ElementEditor form={form} stored={stored} noun="Weight" field="weight" />
    </>
  );
}
