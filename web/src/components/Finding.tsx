import type { Diagnosis, Variant } from "zeropoint";
import { titleOfRule, useCore } from "../core";
import type { Reading } from "../form/useReading";
import { MathText } from "./MathText";
import { StepList } from "./StepList";

interface FindingProps {
  reading: Reading<Diagnosis | undefined>;
  /** Switches the view to a rule. */
  onAdopt(variant: Variant): void;
}

/** The answer to "which rule gave my number?". */
export function Finding({ reading, onAdopt }: FindingProps) {
  const zp = useCore();
  if (!reading.value || reading.stale) return null;
  const { summary, matches, slips, closest, refusals } = reading.value;
  const describe = ({ like, saturatePairs, unfused }: Variant) =>
    [titleOfRule(zp, like), saturatePairs && "pairs saturating", unfused && "unfused"]
      .filter(Boolean)
      .join(", ");

  return (
    <div class="finding">
      <p class="finding-summary" role="status">
        {summary}
      </p>
      {matches.length > 0 && (
        <ul class="matches" aria-label="Rules that match">
          {matches.map((variant) => (
            <li key={describe(variant)}>
              <button type="button" title="Compute like this" onClick={() => onAdopt(variant)}>
                {describe(variant)}
              </button>
            </li>
          ))}
        </ul>
      )}
      {slips.map((slip) => (
        <p key={slip.id} data-slip={slip.id}>
          <MathText text={slip.formula} /> <span class="muted">{slip.explanation}</span>
        </p>
      ))}
      {closest && slips.length === 0 && (
        <>
          {!summary.includes(closest.explanation) && <p>{closest.explanation}</p>}
          <StepList
            label={`Steps of the closest rule, ${describe(closest)}`}
            steps={closest.steps}
            active={closest.partingStep}
          />
        </>
      )}
      {refusals.length > 0 && (
        <details class="fold">
          <summary>Rules that do not take this input</summary>
          {refusals.map(({ like, reason }) => (
            <p key={like} class="note">
              <strong>{titleOfRule(zp, like)}:</strong> {reason}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
