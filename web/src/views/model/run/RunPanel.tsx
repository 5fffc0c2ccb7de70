import { useState } from "preact/hooks";
import type { Graph, ModelLayer } from "zeropoint/models";
import { Results } from "../../../components/Essay";
import { FileLink } from "../../../components/FileLink";
import { SelectField, SwitchField } from "../../../form/Fields";
import type { ModelForm } from "../fields";
import { Name } from "../Name";
import { Problem } from "../Problem";
import { ENGINES } from "./engines";
import { GraphMap } from "./GraphMap";
import { LayerOutput } from "./LayerOutput";
import { RunInput } from "./RunInput";
import { useWholeRun } from "./useWholeRun";
import { Verdict } from "./Verdict";
import "./run.css";

/** The whole model on one input, from the prediction down to any layer's steps. */
export function RunPanel({
  form,
  graph,
  layer,
}: {
  form: ModelForm;
  graph: Graph;
  layer: ModelLayer;
}) {
  const [dump, setDump] = useState<File>();
  const drill = useWholeRun(form, graph, layer.name, dump);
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
              options={[{ value: "", title: "The file’s" }, ...ENGINES]}
            />
            <SelectField
              form={form}
              name="against"
              label="Compare with"
              disabled={dump !== undefined}
              options={[{ value: "", title: dump ? "The dump" : "No other engine" }, ...ENGINES]}
            />
          </div>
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
              <Verdict form={form} run={run} />
            </Results>
          )}
        </div>
      </div>

      <div class="model-run-layers">
        <div class="controls">
          <SelectField
            form={form}
            name="layer"
            label="Layer"
            options={[
              { value: "", title: "The first with weights" },
              ...graph.nodes.map(({ name }) => name),
            ]}
          />
          <GraphMap
            selected={layer.name}
            differences={(!stale && run?.comparison?.differences) || []}
            onSelect={(name) => form.set({ layer: name })}
          />
          <SwitchField form={form} name="until" label="Run only until this layer" />
        </div>
        <LayerOutput
          key={layer.name}
          form={form}
          layer={layer}
          request={stale ? undefined : drill.request}
        />
      </div>
    </>
  );
}
