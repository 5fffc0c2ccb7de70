import type { ModelTensor } from "zeropoint/models";
import type { Navigation } from "../../../address/useAddress";
import { Pager } from "../../../components/Pager";
import { describeShape, indexOf } from "../../../drawing/shape";
import { useReading } from "../../../form/useReading";
import { ElementEditor } from "../ElementEditor";
import type { ModelForm } from "../fields";
import { StoredGrid } from "../grid/StoredGrid";
import { kindOf, useStored } from "../grid/useStored";
import { StoredParameters } from "../layer/Parameters";
import { readPosition } from "../layer/readRun";
import { Name } from "../Name";
import { OpenInTensorView } from "../OpenInTensorView";
import { Problem } from "../Problem";
import { useSession } from "../session";
import { useSearch } from "../useSearch";

const TENSORS_PER_PAGE = 14;

/** Every tensor of the file, whether or not a layer owns it. */
export function TensorsPanel({ form, navigation }: { form: ModelForm; navigation: Navigation }) {
  const { model, tensorNamed } = useSession();
  const { tensors } = model;
  const named = tensorNamed(form.values.tensor);
  const selected = named ?? tensors.find(({ shape }) => shape.length > 1) ?? tensors[0];
  const { shown, page, box } = useSearch({
    items: tensors,
    selected,
    textOf: ({ name, dtype }) => `${name} ${dtype}`,
    label: "Find a tensor or a type",
    pageSize: TENSORS_PER_PAGE,
  });
  if (!selected) return <p class="model-vacancy">This file holds no tensors.</p>;

  return (
    <div class="stage even model-tensors" data-part="tensors">
      <div>
        {!named && !form.isDefault("tensor") && (
          <Problem>This model has no tensor called “{form.values.tensor}”.</Problem>
        )}
        {box}
        <table class="model-table" aria-label="Tensors">
          <thead>
            <tr>
              <th scope="col">name</th>
              <th scope="col">type</th>
              <th scope="col">shape</th>
              <th scope="col">scales</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((tensor) => (
              <tr
                key={tensor.name}
                class={tensor === selected ? "choosable chosen" : "choosable"}
                onClick={() => form.set({ tensor: tensor.name })}
              >
                <th scope="row" class="model-wrapping">
                  <button type="button" class="model-link" aria-pressed={tensor === selected}>
                    <Name>{tensor.name}</Name>
                  </button>
                </th>
                <td class={kindOf(tensor)}>{tensor.dtype}</td>
                <td class="model-shape">{describeShape(tensor.shape)}</td>
                <td>{(tensor.packing ?? tensor).scales || "–"}</td>
              </tr>
            ))}
          </tbody>
        </table>
        <Pager page={page} noun="tensors" />
      </div>
      <TensorCard key={selected.name} form={form} tensor={selected} navigation={navigation} />
    </div>
  );
}

function TensorCard(props: { form: ModelForm; tensor: ModelTensor; navigation: Navigation }) {
  const { form, tensor, navigation } = props;
  const element = useReading(form, (read) => readPosition(read, "element", tensor.shape));
  const stored = useStored(tensor, element.value ?? 0);
  if (!stored) return null;
  return (
    <section class="card model-tensor" aria-label="The selected tensor">
      <h2>
        <Name>{tensor.name}</Name>
      </h2>
      <StoredParameters owner="Tensor" stored={stored} />
      <StoredGrid
        label="Stored elements"
        stored={stored}
        onSelect={(flat) =>
          form.set({ element: indexOf(tensor.shape, flat).join(", ") }, { continuous: true })
        }
      />
      <ElementEditor form={form} stored={stored} noun="Element" field="element" />
      <OpenInTensorView tensor={tensor} navigation={navigation}>
        {tensor.scales > 0 ? "Open it in the Tensor view" : "Quantize it in the Tensor view"}
      </OpenInTensorView>
    </section>
  );
}
