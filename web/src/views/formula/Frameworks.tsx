import type { RuleInfo, Zeropoint } from "zeropoint";
import { MathText } from "../../components/MathText";
import { Value } from "../../components/Value";
import { attempt, useCore } from "../../core";
import { findStep, type Formula } from "./readFormula";

/** What a rule makes of the numbers, or why it refuses them. */
type Outcome = { working: string; code: number } | { refusal: string };

/** The same numbers under every rule. Rules that work them out alike share a row. */
export function Frameworks(props: { formula: Formula; onChoose(like: string): void }) {
  const zp = useCore();
  const { formula } = props;
  const rows = new Map<string, { outcome: Outcome; rules: RuleInfo[] }>();
  for (const rule of zp.rules) {
    const outcome = outcomeUnder(zp, formula, rule.name);
    const key = JSON.stringify(outcome);
    const alike = rows.get(key)?.rules ?? [];
    // A rare variation earns its place only where it parts from its parent.
    if (
      rule.name === formula.options.like ||
      !alike.some(({ name }) => name === rule.variationOf)
    ) {
      rows.set(key, { outcome, rules: [...alike, rule] });
    }
  }

  return (
    <ul class="comparison" aria-label="Frameworks">
      {[...rows].map(([key, { outcome, rules }]) => (
        <li key={key}>
          {"refusal" in outcome ? (
            <span>{outcome.refusal}</span>
          ) : (
            <MathText text={outcome.working} />
          )}
          <span class="muted choices">
            {rules.map(({ name, title }) => (
              <label key={name} class="choice" data-rule={name}>
                <input
                  type="radio"
                  name="framework"
                  checked={name === formula.options.like}
                  disabled={"refusal" in outcome}
                  onChange={() => props.onChoose(name)}
                />
                {title}
              </label>
            ))}
          </span>
          {"code" in outcome && (
            <span class="outcome">
              {outcome.code !== formula.code && <small>differs</small>}
              <Value
                value={outcome.code}
                precision="integer"
                kind={outcome.code === formula.code ? "integer" : "error"}
              />
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}

function outcomeUnder(zp: Zeropoint, { x, options, fake }: Formula, like: string): Outcome {
  const steps = attempt(() => zp.explainQuantize(x, { ...options, like, fake }));
  if (!steps.ok) return { refusal: steps.message };
  const { formula, result } = findStep(steps.value, "scale");
  return {
    working: `${formula} = ${result.text}`,
    code: findStep(steps.value, "clamp").result.value,
  };
}
