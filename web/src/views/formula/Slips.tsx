import { MathText } from "../../components/MathText";
import { Value } from "../../components/Value";
import { useCore } from "../../core";
import type { Formula } from "./readFormula";

export function Slips({ formula }: { formula: Formula }) {
  const slips = useCore().trySlips(formula.x, formula.options);
  return (
    <ul class="comparison" aria-label="Wrong formulas">
      {slips.map(({ id, formula: text, explanation, code }) => (
        <li key={id} data-slip={id}>
          <MathText text={text} />
          <span class="muted">{explanation}</span>
          <span class="outcome">
            <small>{code === formula.code ? "right by luck" : "wrong"}</small>
            <Value
              value={code}
              precision="float64"
              kind={code === formula.code ? "integer" : "error"}
            />
          </span>
        </li>
      ))}
    </ul>
  );
}
