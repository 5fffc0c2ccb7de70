import { LocalStepPlayer } from "../../components/StepPlayer";
import { useCore } from "../../core";
import { describeIndex } from "../../drawing/shape";
import type { Computed } from "./operation";

export interface OperandCell {
  operand: "a" | "b";
  flat: number;
}

/** How one element of an operand became its code. */
export function OperandSteps(props: { operation: Computed; cell: OperandCell; onClose(): void }) {
  const zp = useCore();
  const { operation, cell } = props;
  const { real, quantized } = operation[cell.operand];
  const value = real.values[cell.flat];
  if (!quantized || value === undefined) return null;
  return (
    <div class="operand-steps">
      <LocalStepPlayer
        label={`Quantizing ${operation.names[cell.operand]} ${describeIndex(real.shape, cell.flat)}`}
        steps={zp.explainQuantize(value, { ...quantized, ...operation.rule, index: cell.flat })}
      />
      <button type="button" onClick={props.onClose}>
        Close
      </button>
    </div>
  );
}
