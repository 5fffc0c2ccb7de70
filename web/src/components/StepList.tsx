import type { Step } from "zeropoint";
import type { Kind } from "../drawing/shading";
import { typesetProse } from "../drawing/text";
import { CopyButton } from "./CopyButton";
import { workingOf } from "./formulaTokens";
import { MathText } from "./MathText";
import { Value } from "./Value";
import { stepsAsLatex, stepsAsText } from "./writeSteps";

export const EVENT_TITLES: Record<Step["event"], string> = {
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
  /** The position of a step that is pointed at, here or in a picture. */
  pointed?: number;
  /** Whether every step gives its sentence, as in a still list, and not only the lit one. */
  spelledOut?: boolean;
  /** Without it the list is still. */
  onSelect?(position: number | null): void;
}

export function StepList(props: StepListProps) {
  const { label, steps, active, pointed, onSelect, spelledOut = !onSelect } = props;
  return (
    <div class="step-list">
      <ol class="steps" aria-label={label}>
        {steps.map((step, position) => {
          const lit = position === active;
          return (
            <li
              key={position}
              class={position === pointed ? "pointed" : undefined}
              data-step={step.id}
              aria-current={lit ? "step" : undefined}
            >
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
              <div class="step-working">
                <MathText text={workingOf(step).join(" = ")} />
              </div>
              <div class="step-result">
                <Value {...step.result} kind={kindOf(step)} />
              </div>
              {(lit || spelledOut || step.event) && <Sentences step={step} />}
              {lit && onSelect && <InexactOperands step={step} />}
            </li>
          );
        })}
      </ol>
      <div class="step-copy">
        <span>Copy the steps as</span>
        <CopyButton label="Copy the steps as text" text={() => stepsAsText(steps)}>
          text
        </CopyButton>
        <CopyButton label="Copy the steps as LaTeX" text={() => stepsAsLatex(steps)}>
          LaTeX
        </CopyButton>
      </div>
    </div>
  );
}

function Sentences({ step }: { step: Step }) {
  const { event } = step;
  const [explanation, note] = [step.explanation, step.note].map(typesetProse);
  if (event) {
    return (
      <p class="step-event">
        <strong>{EVENT_TITLES[event]}.</strong> {explanation} {note}
      </p>
    );
  }
  return (
    <>
      <p class="step-sentence">{explanation}</p>
      {note && <p class="step-sentence">{note}</p>}
    </>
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
