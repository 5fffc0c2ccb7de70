import type { Diagnosis, Variant } from "zeropoint";
import { titleOfRule, useCore } from "../core";
import { countOf } from "../drawing/text";
import type { Reading } from "../form/useReading";
import { MathText } from "./MathText";
import { StepList } from "./StepList";

/** The core's summary names rules as the command line does, so the page writes its own. */
export type Found = Omit<Diagnosis, "summary">;

interface FindingProps {
  reading: Reading<Found | undefined>;
  /** Switches the view to a rule. */
  onAdopt(variant: Variant): void;
}

/** The answer to "which rule gave my number?". */
export function Finding({ reading, onAdopt }: FindingProps) {
  const zp = useCore();
  if (!reading.value || reading.stale) return null;
  const { matches, slips, closest, refusals } = reading.value;
  const describe = ({ like, saturatePairs, unfused }: Variant) =>
    [titleOfRule(zp, like), saturatePairs && "pairs saturating", unfused && "unfused"]
      .filter(Boolean)
      .join(", ");

  return (
    <div class="finding">
      <p class="finding-summary" role="status">
        {closest
          ? `No rule reproduces this${slips.length > 0 ? ", but a usual slip does" : ""}. The closest is ${describe(closest)}, which differs in ${countOf(closest.differing, "output")}.`
          : "Reproduced by these rules. Pick one to see its steps."}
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
          <p>{closest.explanation}</p>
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
