import type { ModelLayer } from "zeropoint/models";
import type { Navigation } from "../../../address/useAddress";
import { Results, Section } from "../../../components/Essay";
import { LocalStepPlayer } from "../../../components/StepPlayer";
import { TakeOut } from "../../../components/TakeOut";
import { describeIndex } from "../../../drawing/shape";
import { TextField } from "../../../form/Fields";
import { ElementEditor } from "../ElementEditor";
import type { ModelForm } from "../fields";
import { useStored } from "../grid/useStored";
import { Name } from "../Name";
import { OpenInTensorView } from "../OpenInTensorView";
import { Problem } from "../Problem";
import { useSession } from "../session";
import { canRun, titleOfOperator } from "./anatomy";
import { Channels } from "./Channels";
import { Diagnosis } from "./Diagnosis";
import { Lacking, useLacking } from "./Lacking";
import { Operands } from "./Operands";
import { Effect, Outcome } from "./Outcome";
import { Products } from "./Products";
import { RunControls } from "./RunControls";
import { ScaleNote } from "./ScaleNote";
import { useDrill } from "./useDrill";
import "./layer.css";

interface LayerPanelProps {
  form: ModelForm;
  layer: ModelLayer;
  navigation: Navigation;
}

/** One layer, from its parameters down to a single product. */
export function LayerPanel({ form, layer, navigation }: LayerPanelProps) {
  const drill = useDrill(form, layer);
  const { ran, traced, stale } = drill;
  const stored = useStored(useSession().tensorNamed(layer.weight), drill.weight);
  const lacking = useLacking(layer);
  const index = ran && traced && describeIndex(ran.output.shape, traced.flat);

  return (
    <>
      <section class="card model-layer" aria-label="The selected layer" data-part="layer">
        <header>
          <h2>
            <Name>{layer.name}</Name>
          </h2>
          <p class="muted">{describeLayer(layer)}</p>
        </header>
        <Lacking form={form} layer={layer} names={lacking} purpose="To run this layer" />
        <Operands layer={layer} drill={drill} stored={stored} />
        <Problem>{drill.problem}</Problem>
        {ran && !stale && (
          <>
            <Outcome ran={ran} flat={drill.output} />
            <TakeOut noun="output" tensor={ran.output} params={ran.codes ?? undefined} />
          </>
        )}
        {stored && (
          <ElementEditor
            form={form}
            stored={stored}
            noun="Weight"
            field="weight"
            pinned={drill.pinned}
          >
            {ran && !stale && <Effect ran={ran} flat={drill.output} />}
          </ElementEditor>
        )}
      </section>

      {canRun(layer) && (
        <div class="stage even model-trace">
          <div>
            {traced && (
              <Results stale={stale}>
                <Products
                  label={`Products of output ${index}`}
                  traced={traced}
                  selected={drill.product}
                  onSelect={(position) => drill.selectWeight(traced.weights[position] ?? 0)}
                />
              </Results>
            )}
            <RunControls form={form} layer={layer} lacking={lacking} notes={ran?.notes} />
          </div>
          {traced && (
            <Results stale={stale}>
              <LocalStepPlayer label={`Steps of output ${index}`} steps={traced.steps} />
              <div class="fields">
                <TextField form={form} name="cell" label="Traced output" placeholder={index} />
              </div>
            </Results>
          )}
        </div>
      )}

      {stored && (
        <Section
          title="Whose scale is it?"
          part="scales"
          intro={<ScaleNote {...{ layer, stored }} />}
        >
          {!stored.tensor.packing && <Channels layer={layer} stored={stored} />}
          <OpenInTensorView tensor={stored.tensor} navigation={navigation}>
            Open the weights in the Tensor view
          </OpenInTensorView>
        </Section>
      )}
      {ran && traced && (
        <Results stale={stale}>
          <Diagnosis form={form} drill={drill} ran={ran} />
        </Results>
      )}
    </>
  );
}

function describeLayer(layer: ModelLayer): string {
  const { form, sourceOp, obstacle, window } = layer;
  const lengths = (name: string, list: number[] | null) =>
    list && `${name} ${new Set(list).size === 1 ? list[0] : list.join(", ")}`;
  const facts = [
    titleOfOperator(layer),
    form === "dynamic" && "dynamic",
    lengths("stride", window.stride),
    window.samePadding === "none" ? lengths("padding", window.padding) : "“same” padding",
    window.dilation?.some((step) => step > 1) && lengths("dilation", window.dilation),
    (window.groups ?? 1) > 1 && `${window.groups} groups`,
    sourceOp && `${sourceOp} in the file`,
  ].filter(Boolean);
  const reasons: Partial<Record<typeof form, string>> = {
    floating: "Its weights are not quantized, so there are no integers to trace.",
    listed: `It is listed but not run: ${obstacle || "only Linear and Conv2d run alone"}.`,
  };
  return [facts.join(", "), reasons[form]].filter(Boolean).join(". ");
}
