import type { Zeropoint } from "zeropoint";
import type { ModelTensor } from "zeropoint/models";
import type { Fields } from "../../address/link";
import { holdLocally, LONGEST_LINKED_TEXT } from "../../address/localData";
import type { Navigation } from "../../address/useAddress";
import { useCore } from "../../core";
import { describeShape, sizeOf } from "../../drawing/shape";
import { Problem } from "./Problem";
import { useAction, useSession } from "./session";
import type { Excerpt } from "./worker/stored";

function linkable(numbers: number | number[]): string {
  const text = [numbers].flat().join(" ");
  return text.length <= LONGEST_LINKED_TEXT ? text : holdLocally({ content: text });
}

/** A quantized tensor brings its parameters, so that the Tensor view finds the same codes. */
function tensorFields(zp: Zeropoint, tensor: ModelTensor, part: Excerpt, like: string): Fields {
  const { shape, elements, params } = part;
  const values = params
    ? new Float64Array(zp.dequantize({ shape, values: elements }, { ...params, like }))
    : elements;
  const notes =
    sizeOf(shape) < sizeOf(tensor.shape)
      ? [`This is the first ${describeShape(shape)} of ${describeShape(tensor.shape)}.`]
      : [];
  const data = holdLocally({
    name: tensor.name || "The tensor",
    content: new Uint8Array(values.buffer),
    parsed: { shape, values, notes },
  });
  if (!params) return { data, dtype: "int8" };
  return {
    data,
    like,
    dtype: params.dtype,
    scale: linkable(params.scale),
    zero_point: linkable(params.zeroPoint),
    ...(params.axis !== null && { axis: String(params.axis) }),
    ...(params.blockSize > 0 && { block_size: String(params.blockSize) }),
    ...(params.floatZeroPoint && { float_zero_point: "1" }),
  };
}

export function OpenInTensorView(props: {
  tensor: ModelTensor;
  navigation: Navigation;
  children: string;
}) {
  const { tensor, navigation, children } = props;
  const zp = useCore();
  const { like } = useSession().model;
  const { problem, start } = useAction();
  const open = (view: "tensor" | "formats") =>
    start(
      (worker, state) => worker.excerpt(state, tensor),
      (part) => {
        const fields = tensorFields(zp, tensor, part, like);
        navigation.navigate(
          { view, fields: view === "tensor" ? fields : { data: fields.data ?? "" } },
          { replace: false },
        );
      },
    );
  return (
    <div class="model-buttons">
      <button type="button" onClick={() => void open("tensor")}>
        {children}
      </button>
      <button type="button" onClick={() => void open("formats")}>
        Rank the formats on it
      </button>
      <Problem>{problem}</Problem>
    </div>
  );
}
