import { MathText } from "../../components/MathText";
import { Value } from "../../components/Value";
import { attempt, useCore } from "../../core";
import { findStep, type Formula } from "./readFormula";

/** The same numbers under every rule. */
export function Frameworks(props: { formula: Formula; onChoose(like: string): void }) {
  const zp = useCore();
  const { x, options, code } = props.formula;
  return (
    <ul class="comparison" aria-label="Frameworks">
      {zp.rules.map(({ name, title }) => {
        const steps = attempt(() => zp.explainQuantize(x, { ...options, like: name }));
        const scaling = steps.ok && findStep(steps.value, "scale");
        const result = steps.ok && findStep(steps.value, "clamp").result;
        return (
          <li key={name} data-rule={name}>
            <label class="choice">
              <input
                type="radio"
                name="framework"
                checked={name === options.like}
                onChange={() => props.onChoose(name)}
              />
              {title}
            </label>
            <span class="muted">
              {scaling && <MathText text={`${scaling.formula} = ${scaling.result.text}`} />}
              {!steps.ok && steps.message}
            </span>
            {result && (
              <span class="outcome">
                {result.value !== code && <small>differs</small>}
                <Value {...result} kind={result.value === code ? "integer" : "error"} />
              </span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
