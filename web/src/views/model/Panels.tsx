import { useState } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { useReading } from "../../form/useReading";

import { FaultsPanel, type FaultsState } from "./faults/FaultsPanel";
import type { ModelForm } from "./fields";
import { canRun } from "./layer/anatomy";
import { LayerPanel } from "./layer/LayerPanel";
import { LayerFlow } from "./LayerFlow";
import { AuditPanel } from "./panels/AuditPanel";
import { ChangesPanel } from "./panels/ChangesPanel";
import { ExportPanel } from "./panels/ExportPanel";
import { TensorsPanel } from "./panels/TensorsPanel";
import { Problem } from "./Problem";
import { QuantizePanel, type QuantizeState } from "./quantize/QuantizePanel";
import { RunPanel } from "./run/RunPanel";
import { useAnswer, useSession } from "./session";
import { useLayerChoice } from "./useLayerChoice";

const PANELS = {
  run: "Run",
  layer: "Layer",
  audit: "Audit",
  tensors: "Tensors",
  changes: "Changes",
  faults: "Faults",
  quantize: "Quantize",
  export: "Export",
};

type Panel = keyof typeof PANELS;

/** Those that are about the model as a whole, and no one layer. */
const WHOLE: readonly Panel[] = ["run", "faults", "quantize"];

/** The layers of the open model, above whichever panel the link names. */
export function Panels({ form, navigation }: { form: ModelForm; navigation: Navigation }) {
  const { model, state } = useSession();
  const { layers } = model;
  const panels = (Object.keys(PANELS) as Panel[]).filter((panel) => {
    if (panel === "quantize")
      return model.graph && model.tensors.every(({ scales, packing }) => !scales && !packing);
    if (WHOLE.includes(panel) && model.tensors.some(({ packing }) => packing)) return model.graph;
    return layers.length > 0 || (WHOLE.includes(panel) ? model.graph : panel !== "layer");
  });
  const wanted = useReading(form, (read) => read.choice("panel", Object.keys(PANELS))).value;
  const panel = panels.find((one) => one === wanted) ?? (layers.length > 0 ? "layer" : "tensors");

  const named = layers.find(({ name }) => name === form.values.layer);
  const layer = named ?? layers.find(canRun) ?? layers.find(({ weight }) => weight) ?? layers[0];
  const chooseLayer = useLayerChoice(form, layer?.name);
  // No link can hold it, and it outlives a look at another panel.
  const [dump, setDump] = useState<File>();
  const [faults, setFaults] = useState<FaultsState>({});
  const [quantized, setQuantized] = useState<QuantizeState>({});
  const outcomes = useAnswer((worker, state) => worker.outcomes(state), [state.edits]).value ?? [];
  const failed = outcomes.filter((outcome) => "problem" in outcome);

  return (
    <>
      {!WHOLE.includes(panel) && (
        <LayerFlow
          selected={layer}
          onSelect={({ name }) =>
            chooseLayer(name, {
              panel: panel === "export" && name !== layer?.name ? panel : "layer",
            })
          }
        />
      )}
      <div class="model-messages">
        <Problem>{form.feedback.panel?.problem}</Problem>
        {!named && !form.isDefault("layer") && (
          <Problem>This model has no layer called “{form.values.layer}”.</Problem>
        )}
        {failed[0] && <Problem>An edit in the link is left out: {failed[0].problem}</Problem>}
      </div>

      <nav class="model-tabs" aria-label="Panels">
        {panels.map((one) => (
          <button
            key={one}
            type="button"
            aria-current={one === panel ? "true" : undefined}
            onClick={() => form.set({ panel: one })}
          >
            {PANELS[one]}
            {one === "changes" && state.edits.length > 0 && (
              <span class="model-count"> {state.edits.length}</span>
            )}
          </button>
        ))}
      </nav>

      {panel === "run" && <RunPanel {...{ form, layer, chooseLayer, dump, setDump }} />}
      {panel === "layer" && layer && (
        <LayerPanel key={layer.name} form={form} layer={layer} navigation={navigation} />
      )}
      {panel === "audit" && <AuditPanel chooseLayer={chooseLayer} />}
      {panel === "tensors" && <TensorsPanel form={form} navigation={navigation} />}
      {panel === "changes" && <ChangesPanel form={form} outcomes={outcomes} />}
      {panel === "faults" && <FaultsPanel {...{ form, faults, setFaults }} />}
      {panel === "quantize" && <QuantizePanel {...{ form, quantized, setQuantized }} />}
      {panel === "export" && <ExportPanel key={layer?.name} form={form} layer={layer} />}
    </>
  );
}
