import type { ModelLayer } from "zeropoint/models";
import { Results } from "../../../components/Essay";
import { FileLink } from "../../../components/FileLink";
import { SelectField, SwitchField } from "../../../form/Fields";
import { type ModelForm, OVERRIDES } from "../fields";
import { Name } from "../Name";
import { Problem } from "../Problem";
import { useAnswer, useSession } from "../session";
import type { ChooseLayer } from "../useLayerChoice";
import { ENGINES } from "./engines";
import { GraphMap } from "./GraphMap";
import { LayerOutput } from "./LayerOutput";
import { OrderField } from "./OrderField";
import { RunInput } from "./RunInput";
import { type OrderedGraph, useWholeRun } from "./useWholeRun";
import { Verdict } from "./Verdict";
import "./run.css";

interface RunPanelProps {
  form: ModelForm;
  layer: ModelLayer | undefined;
  chooseLayer: ChooseLayer;
  dump: File | undefined;
  setDump(file: File | undefined): void;
}

/** The whole model on one input, from the prediction down to any layer's steps. */
export function RunPanel(props: RunPanelProps) {
  const { form } = props;
  const hasGraph = useSession().model.graph !== null;
  const order = hasGraph ? "" : form.values.order.trim();
  const { value, problem } = useAnswer(
    async (worker, state) => ({ order, graph: await worker.graphAsRun(state, order) }),
    [order],
  );
  return (
    <>
      <OrderField form={form} />
      <Problem>{problem}</Problem>
      {value && (
        <Results stale={problem !== undefined}>
          <Run {...props} ordered={value} />
        </Results>
      )}
    </>
  );
}

function Run(props: RunPanelProps & { ordered: OrderedGraph }) {
  const { form, ordered, layer, chooseLayer, dump, setDump } = props;
  const { layers } = useSession().model;
  const names = ordered.graph.nodes.map(({ name }) => name);
  const usual = names.find((name) => name === layer?.name) ?? names[0] ?? "";
  const selected = names.find((name) => name === form.values.node) ?? usual;
  // A layer of the file's stays selected in the other panels.
  const select = (name: string, cell = "") =>
    layers.some((one) => one.name === name)
      ? chooseLayer(name, { node: "", cell })
      : form.set({ node: name, cell });
  const unheeded = (["like", "unfused", ...OVERRIDES] as const).filter(
    (name) => !form.isDefault(name),
  );
  const drill = useWholeRun(form, ordered, selected, dump);
  const { run, stale } = drill;

  return (
    <>
      <div class="stage even model-run">
        <div class="controls" data-part="input">
          <RunInput form={form} drill={drill} />
          <div class="pair">
            <SelectField
              form={form}
              name="engine"
              label="Engine"
              options={[{ value: "", title: "The usual one" }, ...ENGINES]}
            />
            <SelectField
              form={form}
              name="against"
              label="Compare with"
              disabled={dump !== undefined}
              options={[{ value: "", title: dump ? "The dump" : "No other engine" }, ...ENGINES]}
            />
          </div>
          <SwitchField
            form={form}
            name="saturate_pairs"
            label="Saturate pairs, as x86 without VNNI does"
          />
          {unheeded.length > 0 && (
            <p class="note">
              These settings of the Layer tab do not reach this run:{" "}
              {unheeded.join(", ").replaceAll("_", " ")}.
            </p>
          )}
          {dump ? (
            <p class="note">
              The dump <Name>{dump.name}</Name> stays in this tab.{" "}
              <button type="button" class="model-link" onClick={() => setDump(undefined)}>
                Close it
              </button>
            </p>
          ) : (
            <FileLink name="dump_file" onFile={setDump}>
              Compare with a dump of your own run, as .npz or safetensors
            </FileLink>
          )}
        </div>
        <div>
          <Problem>{drill.problem}</Problem>
          {run && (
            <Results stale={stale}>
              <Verdict form={form} run={run} onShow={select} />
            </Results>
          )}
        </div>
      </div>

      <div class="model-run-layers">
        <div class="controls">
          <SelectField
            form={form}
            name="node"
            label="Layer"
            options={[{ value: "", title: usual }, ...names]}
          />
          <GraphMap
            order={ordered.order}
            selected={selected}
            differences={(!stale && run?.comparison?.differences) || []}
            onSelect={select}
          />
          <SwitchField form={form} name="until" label="Run only until this layer" />
        </div>
        <LayerOutput
          key={selected}
          form={form}
          name={selected}
          channelAxis={drill.channelAxis}
          isInexact={run?.inexactLayers.includes(selected) ?? false}
          request={stale ? undefined : drill.request}
        />
      </div>
    </>
  );
}
