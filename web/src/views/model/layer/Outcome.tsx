import { useMemo } from "preact/hooks";
import { Value } from "../../../components/Value";
import { titleOfRule, useCore } from "../../../core";
import { describeIndex } from "../../../drawing/shape";
import type { Ran } from "../worker/runs";
import { endsInSums } from "./anatomy";

function OutputValue({ ran, value = NaN }: { ran: Ran; value: number | undefined }) {
  return ran.output.values instanceof Float32Array ? (
    <Value value={value} kind="real" />
  ) : (
    <Value value={value} precision="integer" kind="integer" />
  );
}

/** The selected output, in one sentence. */
export function Outcome({ ran, flat }: { ran: Ran; flat: number }) {
  const zp = useCore();
  const { output, codes, like } = ran;
  const value = output.values[flat];
  if (value === undefined) return null;
  const [restored] = codes
    ? zp.dequantize({ ...codes, shape: [1], codes: codes.codes.slice(flat, flat + 1) })
    : [];
  return (
    <p class="model-outcome">
      Output {describeIndex(output.shape, flat)} in {titleOfRule(zp, like)}{" "}
      {codes ? "is code" : endsInSums(ran) ? "sums to" : "is"}{" "}
      <output aria-label="selected output">
        <OutputValue ran={ran} value={value} />
      </output>
      {restored !== undefined && (
        <>
          , which reads back as <Value value={restored} kind="real" />
        </>
      )}
      .
    </p>
  );
}

/** What the edits did to the layer's outputs. */
export function Effect({ ran, flat }: { ran: Ran; flat: number }) {
  const { output, unedited } = ran;
  const moved = useMemo(
    () => Array.from(unedited ?? []).filter((value, at) => value !== output.values[at]).length,
    [ran],
  );
  if (!unedited) return null;
  const name = describeIndex(output.shape, flat);
  return (
    <span class="model-effect">
      <b class="error">
        {moved} of {output.values.length} outputs moved
      </b>
      {unedited[flat] === output.values[flat] ? (
        `; ${name} did not.`
      ) : (
        <>
          ; {name} went from <OutputValue ran={ran} value={unedited[flat]} /> to{" "}
          <OutputValue ran={ran} value={output.values[flat]} />.
        </>
      )}
    </span>
  );
}
