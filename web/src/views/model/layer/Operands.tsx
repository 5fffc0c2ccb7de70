import { useMemo, useState } from "preact/hooks";
import type { ModelLayer } from "zeropoint/models";
import { Results } from "../../../components/Essay";
import { ActivationGrid } from "../grid/ActivationGrid";
import { digitsOf, StoredGrid } from "../grid/StoredGrid";
import type { Stored } from "../grid/useStored";
import type { Ran } from "../worker/runs";
import { endsInSums, imageChannelAxis } from "./anatomy";
import { ActivationParameters, StoredParameters } from "./Parameters";
import type { Drill } from "./useDrill";

interface OperandsProps {
  layer: ModelLayer;
  drill: Drill;
  stored: Stored | undefined;
}

const NEEDLESS: Partial<Record<ModelLayer["form"], { input?: string; output: string }>> = {
  floating: { input: "none: floats", output: "none: floats" },
  dynamic: { input: "chosen as it runs", output: "none: floats" },
  accumulated: { output: "none: int32 sums" },
};

/** Input, weights and output side by side, with what goes into the selected output lit. */
export function Operands({ layer, drill, stored }: OperandsProps) {
  const { ran, traced, request, stale } = drill;
  const options = request?.options ?? {};
  const weights = useMemo(() => traced && new Set(traced.weights), [traced]);
  if (stored?.tensor.packing) {
    return (
      <div class="model-packed">
        <StoredParameters owner="Weight" stored={stored} />
        <StoredGrid label="Weights" stored={stored} onSelect={drill.selectWeight} />
      </div>
    );
  }
  const vacancy = drill.waits && <p class="model-vacancy">Appears once the layer can run</p>;

  return (
    <div class={stored ? "model-operands" : "model-operands weightless"}>
      <div>
        <ActivationParameters
          owner="Input"
          record={layer.input}
          shape={ran?.input.shape}
          given={{ scale: options.inputScale, zeroPoint: options.inputZeroPoint }}
          needless={NEEDLESS[layer.form]?.input}
        />
        {ran && stored ? (
          <Results stale={stale}>
            <Input {...{ layer, drill, ran }} />
          </Results>
        ) : (
          vacancy
        )}
      </div>
      {stored && <Sign>×</Sign>}
      {stored && (
        <div>
          <StoredParameters owner="Weight" stored={stored} />
          <StoredGrid
            label="Weights"
            stored={stored}
            isLit={weights && ((flat) => weights.has(flat))}
            onSelect={drill.selectWeight}
          />
        </div>
      )}
      <Sign>→</Sign>
      <div>
        <ActivationParameters
          owner="Output"
          record={layer.output}
          shape={ran?.output.shape}
          given={{ scale: options.outputScale, zeroPoint: options.outputZeroPoint }}
          needless={NEEDLESS[ran && endsInSums(ran) ? "accumulated" : layer.form]?.output}
        />
        {ran ? (
          <Results stale={stale}>
            <Output {...{ layer, drill, ran }} />
          </Results>
        ) : (
          vacancy
        )}
      </div>
    </div>
  );
}

function Sign({ children }: { children: string }) {
  return (
    <span class="model-sign" aria-hidden="true">
      {children}
    </span>
  );
}

function Input(props: { layer: ModelLayer; drill: Drill; ran: Ran }) {
  const { layer, ran } = props;
  const { traced, product } = props.drill;
  const met = traced?.inputPositions;
  const lit = useMemo(() => new Set(met), [met]);

  // The selection follows the product, and may wander until that changes.
  const anchor = [met?.[product], ...lit].find((flat) => typeof flat === "number") ?? 0;
  const [wandered, setWandered] = useState<{ from: number; to: number }>();
  const selected = wandered?.from === anchor ? wandered.to : anchor;
  const isReal = layer.form === "dynamic";
  const isPartly = met && lit.size !== ran.input.values.length;
  return (
    <ActivationGrid
      label="Input"
      tensor={ran.input}
      channelAxis={imageChannelAxis(layer, ran.input.shape)}
      kind={isReal ? "real" : "integer"}
      digits={digitsOf(isReal ? "float32" : (layer.input.dtype ?? "int8"))}
      selected={Math.min(selected, ran.input.values.length - 1)}
      isLit={isPartly ? (flat) => lit.has(flat) : undefined}
      onSelect={(to) => setWandered({ from: anchor, to })}
    />
  );
}

function Output({ layer, drill, ran }: { layer: ModelLayer; drill: Drill; ran: Ran }) {
  const { output, unedited, codes } = ran;
  const isReal = output.values instanceof Float32Array;
  return (
    <ActivationGrid
      label="Output"
      tensor={output}
      channelAxis={imageChannelAxis(layer, output.shape)}
      kind={isReal ? "real" : "integer"}
      digits={digitsOf(codes?.dtype ?? (isReal ? "float32" : "int32"))}
      selected={drill.output}
      markOf={(flat) =>
        unedited && unedited[flat] !== output.values[flat] ? `moved from ${unedited[flat]}` : ""
      }
      onSelect={drill.selectOutput}
    />
  );
}
