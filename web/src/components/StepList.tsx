import type { Step } from "zeropoint";
import type { Kind } from "../drawing/shading";
import { MathText } from "./MathText";
import { Value } from "./Value";

const EVENT_TITLES: Record<Step["event"], string> = {
  "": "",
  tie: "A tie",
  "near-tie": "Nearly a tie",
  clamped: "Clamped",
  nan: "Not a number",
  saturated: "Saturated",
};

interface StepListProps {
  label: string;
  steps: readonly Step[];
  /** The position of the lit step. */
  active?: number | null;
  /** Without it the list is still, and every step gives its sentence. */
  onSelect?(position: number | null): void;
}

export function StepList({ label, steps, active, onSelect }: StepListProps) {
  return (
    <ol class="steps" aria-label={label}>
      {steps.map((step, position) => {
        const lit = position === active;
        return (
          <li key={position} data-step={step.id} aria-current={lit ? "step" : undefined}>
            <div class="step-title">
              {onSelect ? (
                <button
                  type="button"
                  aria-expanded={lit}
                  onClick={() => onSelect(lit ? null : position)}
                >
                  {step.title}
                </button>
              ) : (
                step.title
              )}
            </div>
            <Working step={step} />
            <div class="step-result">
              <Value {...step.result} kind={kindOf(step)} />
            </div>
            {(lit || !onSelect) && <p class="step-sentence">{step.explanation}</p>}
            {lit && onSelect && <InexactOperands step={step} />}
            {(step.event || (step.note && (lit || !onSelect))) && (
              <p class={step.event ? "step-event" : "step-sentence"}>
                {step.event && <strong>{EVENT_TITLES[step.event]}. </strong>}
                {step.note || (onSelect && !lit && step.explanation)}
              </p>
            )}
          </li>
        );
      })}
    </ol>
  );
}

/** "q = r + z = 8 + 1", without a part that only repeats its neighbour. */
function Working({ step }: { step: Step }) {
  const parts = new Set([step.result.symbol, step.formula, step.worked]);
  parts.delete("");
  parts.delete(step.result.text);
  return (
    <div class="step-working">
      <MathText text={[...parts].join(" = ")} />
    </div>
  );
}

/** The floats that went in, each of which opens to its exact value. */
function InexactOperands({ step }: { step: Step }) {
  const floats = step.operands.filter(({ precision }) => precision !== "integer");
  if (floats.length === 0) return null;
  return (
    <p class="step-operands">
      {floats.map((operand, position) => (
        <span key={position}>
          <MathText text={`${operand.symbol} =`} />
          <Value {...operand} /> <small>{operand.precision}</small>
        </span>
      ))}
    </p>
  );
}

function kindOf({ id, result }: Step): Kind {
  if (id === "error") return "error";
  return result.precision === "integer" ? "integer" : "real";
}
