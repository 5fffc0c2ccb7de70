import { useMemo } from "preact/hooks";
import type { DType, QuantizedTensor } from "zeropoint";
import { HeatMap } from "../../components/HeatMap";
import { ParamsCaption } from "../../components/ParamsCaption";
import { type Attempt, attempt, useCore } from "../../core";
import { countOf } from "../../drawing/text";
import { TextField } from "../../form/Fields";
import { useReading } from "../../form/useReading";
import type { TensorForm } from "./fields";
import type { Selection } from "./LinkedMaps";
import type { Stored } from "./readStored";

const MOST_BYTES_SHOWN = 128;

/** The other things that can be done with a quantized tensor. */
export function Toolbox({
  form,
  stored,
  ...selection
}: { form: TensorForm; stored: Stored } & Selection) {
  const zp = useCore();
  const { source, tensor } = stored;
  const fake = useMemo(
    () => attempt(() => zp.fakeQuantize(source.data, { ...source.quantized, ...source.rule })),
    [source],
  );
  const twin = (tensor.dtype.startsWith("u") ? tensor.dtype.slice(1) : `u${tensor.dtype}`) as DType;
  const converted = useMemo(() => attempt(() => zp.convert(tensor, twin)), [tensor]);
  const packed = useMemo(() => attempt(() => zp.packCodes(tensor)), [tensor]);
  const product = useReading(
    form,
    (read) => read.blame("times", () => zp.multiply(tensor, read.optionalNumber("times") ?? 2)),
    [tensor],
  );

  const shared = { shape: tensor.shape, ...selection };
  const codesOf = (label: string, result: QuantizedTensor) => (
    <HeatMap
      {...shared}
      kind="integer"
      label={label}
      caption={<ParamsCaption params={result} />}
      values={result.codes}
    />
  );

  return (
    <div class="pair toolbox">
      <div>
        <h3>Fake quantization</h3>
        <p>Each value moves onto the grid and stays a float, as in quantization-aware training.</p>
        {fake.ok ? (
          <HeatMap
            {...shared}
            kind="real"
            label="Fake-quantized"
            caption="float32"
            values={fake.value}
          />
        ) : (
          <p class="note">{fake.message}</p>
        )}
      </div>
      <div>
        <h3>Signed and unsigned</h3>
        <p>
          The codes and the zero point move by the same amount, so the real values do not change.
        </p>
        {converted.ok ? (
          codesOf("Converted", converted.value)
        ) : (
          <p class="note">{converted.message}</p>
        )}
      </div>
      <div>
        <h3>Multiplying by a constant</h3>
        <p>A positive constant changes only the scale. No code is touched.</p>
        <div class="fields">
          <TextField form={form} name="times" label="Constant" placeholder="2" />
        </div>
        {product.value && !product.stale && codesOf("Multiplied", product.value)}
      </div>
      <div>
        <h3>Packed bytes</h3>
        <p>Two 4-bit codes share a byte, or four 2-bit codes, with the first in the lowest bits.</p>
        <PackedBytes packed={packed} />
      </div>
    </div>
  );
}

function PackedBytes({ packed }: { packed: Attempt<Uint8Array> }) {
  if (!packed.ok) return <p class="note">{packed.message}</p>;
  const { length } = packed.value;
  const hex = Array.from(packed.value.subarray(0, MOST_BYTES_SHOWN), (byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  return (
    <>
      <code class="bytes">{hex.join(" ")}</code>
      <p class="note">
        {length > MOST_BYTES_SHOWN && `The first ${MOST_BYTES_SHOWN} of `}
        {countOf(length, "byte")}, in hexadecimal.
      </p>
    </>
  );
}
