import type { ComponentChildren } from "preact";
import { HeatMap } from "../../components/HeatMap";
import { ParamsCaption } from "../../components/ParamsCaption";
import type { Attempt } from "../../core";
import { countOf } from "../../drawing/text";
import { TextField } from "../../form/Fields";
import { Awaited } from "../../work/Activity";
import { useJob } from "../../work/useRunner";
import type { TensorRunner } from "./jobs";
import type { Selection } from "./LinkedMaps";
import type { readMultiplied } from "./readTools";

/** The other things that can be done with a quantized tensor. */
export function Toolbox({
  runner,
  wait,
  ...selection
}: { runner: TensorRunner; wait: boolean } & Selection) {
  const tools = useJob(runner, "tools", { wait });
  const multiplied = useJob(runner, "multiplied", { wait });
  const codesOf = (label: string, { tensor, picture }: ReturnType<typeof readMultiplied>) => (
    <HeatMap
      {...selection}
      {...picture}
      kind="integer"
      label={label}
      caption={<ParamsCaption params={tensor} />}
    />
  );

  return (
    <Awaited reading={tools}>
      {({ fake, converted, packed }) => (
        <div class="pair toolbox">
          <div>
            <h3>Fake quantization</h3>
            <p>
              Each value moves onto the grid and stays a float, as in quantization-aware training.
            </p>
            {unlessRefused(fake, (picture) => (
              <HeatMap
                {...selection}
                {...picture}
                kind="real"
                label="Fake-quantized"
                caption="float32"
              />
            ))}
          </div>
          <div>
            <h3>Signed and unsigned</h3>
            <p>
              The codes and the zero point move by the same amount, so the real values do not
              change.
            </p>
            {unlessRefused(converted, (result) => codesOf("Converted", result))}
          </div>
          <div data-part="multiply">
            <h3>Multiplying by a constant</h3>
            <p>A positive constant changes only the scale. No code is touched.</p>
            <div class="fields">
              <TextField form={runner.form} name="times" label="Constant" placeholder="2" />
            </div>
            {multiplied.value && !multiplied.stale && codesOf("Multiplied", multiplied.value)}
          </div>
          <div>
            <h3>Packed bytes</h3>
            <p>
              Two 4-bit codes share a byte, or four 2-bit codes, with the first in the lowest bits.
            </p>
            {unlessRefused(packed, (bytes) => (
              <PackedBytes {...bytes} />
            ))}
          </div>
        </div>
      )}
    </Awaited>
  );
}

function unlessRefused<Value>(outcome: Attempt<Value>, draw: (value: Value) => ComponentChildren) {
  return outcome.ok ? draw(outcome.value) : <p class="note">{outcome.message}</p>;
}

function PackedBytes({ first, count }: { first: Uint8Array; count: number }) {
  const hex = Array.from(first, (byte) => byte.toString(16).padStart(2, "0"));
  return (
    <>
      <code class="bytes">{hex.join(" ")}</code>
      <p class="note">
        {count > first.length && `The first ${first.length} of `}
        {countOf(count, "byte")}, in hexadecimal.
      </p>
    </>
  );
}
