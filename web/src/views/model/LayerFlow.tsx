import { useEffect, useMemo, useRef } from "preact/hooks";
import type { ModelFormat, ModelLayer, ModelTensor } from "zeropoint/models";
import { Pager } from "../../components/Pager";
import { describeShape } from "../../drawing/shape";
import { countOf } from "../../drawing/text";
import { findFeeders } from "./feeders";
import { Picture } from "./grid/Picture";
import { kindOf } from "./grid/useStored";
import { titleOfOperator } from "./layer/anatomy";
import { Name } from "./Name";
import { Notes } from "./Notes";
import { useAnswer, useSession } from "./session";
import { useSearch } from "./useSearch";
import "./flow.css";

const LAYERS_PER_PAGE = 14;
const THUMBNAIL = { rows: 16, columns: 48 };

const FORMATS: Record<ModelFormat, string> = {
  pytorch: "Saved by PyTorch",
  "pytorch-legacy": "Saved by PyTorch, in its old format",
  torchscript: "TorchScript",
  pt2: "Exported by PyTorch",
  gguf: "GGUF",
  onnx: "ONNX",
  tflite: "TFLite",
  safetensors: "safetensors",
  npy: "A NumPy array",
  npz: "NumPy arrays",
};

interface LayerFlowProps {
  selected: ModelLayer | undefined;
  onSelect(layer: ModelLayer): void;
}

/** The layers in the file's order, each with a picture of its weights. An arrow is a real edge. */
export function LayerFlow({ selected, onSelect }: LayerFlowProps) {
  const { model, tensorNamed } = useSession();
  const { format, layers, tensors, notes } = model;
  const { shown, page, box } = useSearch({
    items: layers,
    selected,
    textOf: ({ name, op, sourceOp }) => `${name} ${op} ${sourceOp}`,
    label: "Find a layer or an operator",
    pageSize: LAYERS_PER_PAGE,
  });

  const feeders = useMemo(() => findFeeders(model), [model]);

  // On a phone the flow is one row, which scrolls.
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const node = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (!list.current || !node) return;
    list.current.scrollLeft = node.offsetLeft - (list.current.clientWidth - node.offsetWidth) / 2;
  }, [selected, page.first]);

  return (
    <section class="model-flow" aria-label="Layers" data-part="layers">
      <p class="eyebrow">
        {FORMATS[format]} · {countOf(layers.length, "layer")} · {countOf(tensors.length, "tensor")}
        {!model.graph && layers.length > 1 && " · no graph, so in the file’s order"}
      </p>
      {box}
      {shown.length > 0 && (
        <ol ref={list}>
          {shown.map((layer, position) => {
            const weight = tensorNamed(layer.weight);
            const from = feeders.get(layer.name) ?? [];
            const others = from.filter((name) => name !== shown[position - 1]?.name);
            const feedsNext = feeders.get(shown[position + 1]?.name ?? "")?.includes(layer.name);
            return (
              <li
                key={layer.name}
                class={weight ? "weighted" : undefined}
                data-feeds-next={feedsNext || undefined}
              >
                <button
                  type="button"
                  title={layer.name}
                  aria-current={layer === selected ? "true" : undefined}
                  onClick={() => onSelect(layer)}
                >
                  <strong>
                    <Name>{layer.name}</Name>
                  </strong>
                  {layer.op !== layer.name && <small>{titleOfOperator(layer)}</small>}
                  {weight && <WeightPicture tensor={weight} />}
                  {weight && <small>{describeShape(weight.shape)}</small>}
                  {others.length > 0 && (
                    <small class="model-feeders" title={`From ${from.join(", ")}`}>
                      {others.length < from.length ? "and from" : "from"}{" "}
                      {others.length > 1 ? (
                        countOf(others.length, "layer")
                      ) : (
                        <Name>{others[0] ?? ""}</Name>
                      )}
                    </small>
                  )}
                </button>
              </li>
            );
          })}
        </ol>
      )}
      <Pager page={page} noun="layers" />
      {notes.length > 0 && (
        <details class="fold">
          <summary>{countOf(notes.length, "note")} on reading this file</summary>
          <Notes notes={notes} label="Notes" />
        </details>
      )}
    </section>
  );
}

function WeightPicture({ tensor }: { tensor: ModelTensor }) {
  const { value } = useAnswer(
    (worker, state) => worker.thumbnail(state, tensor, THUMBNAIL.rows, THUMBNAIL.columns),
    [tensor],
  );
  return (
    <span class={`model-glyph ${kindOf(tensor)}`}>{value && <Picture thumbnail={value} />}</span>
  );
}
