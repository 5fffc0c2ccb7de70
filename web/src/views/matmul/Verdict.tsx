import { Value } from "../../components/Value";
import { titleOfRule, useCore } from "../../core";
import { describeIndex } from "../../drawing/shape";
import type { Computed } from "./operation";

/** The selected output beside the float answer that it approximates. */
export function Verdict({ operation, flat }: { operation: Computed; flat: number }) {
  const zp = useCore();
  const { output, floatAnswer, rule } = operation;
  const name = `Output ${describeIndex(floatAnswer.shape, flat)}`;
  const integer = <Value value={output.values[flat] ?? 0} precision="integer" kind="integer" />;
  if (output.kind === "accumulators") {
    return (
      <p class="verdict">
        {name} sums to {integer}. Give an output scale to see it rescaled into a code.
      </p>
    );
  }

  const exact = floatAnswer.values[flat] ?? 0;
  const restored = output.restored[flat] ?? 0;
  return (
    <p class="verdict">
      {name} in {titleOfRule(zp, rule.like ?? "")} is{" "}
      {output.kind === "codes" && <>code {integer}, which reads back as </>}
      <Value value={restored} kind="real" />. The float answer is{" "}
      <Value value={exact} kind="real" />, so the error is{" "}
      <Value value={zp.errorsOf([exact], [restored])[0] ?? 0} kind="error" />.
    </p>
  );
}
