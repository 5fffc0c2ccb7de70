import type { ComponentChildren } from "preact";
import type { Quantity, Step } from "zeropoint";
import { MathText } from "../../components/MathText";
import { useCore } from "../../core";
import { abbreviate, typeset } from "../../drawing/text";
import { findStep } from "./traceRescaling";

/** The algebra that takes the floats out of the sum, with one output's numbers under its terms. */
export function Derivation({ steps }: { steps: readonly Step[] }) {
  const zp = useCore();
  const operands = steps.flatMap((step) => step.operands);
  const scale = (symbol: string) => {
    const found = operands.find((operand) => operand.symbol === symbol);
    return found && abbreviate(zp, found.value, 8);
  };
  const whole = (quantity: Quantity | undefined) => typeset(quantity?.text ?? "0");
  const result = (id: string) => whole(findStep(steps, id)?.result);
  const products =
    findStep(steps, "accumulator")?.operands[0] ?? findStep(steps, "products")?.result;

  return (
    <ol class="card derivation">
      <Line says="An output is a sum of products: each real input x of A, times a weight w of B.">
        <Term kind="real" formula="Σ x × w" />
      </Line>
      <Line says="Put in what each code stands for: its scale, times its distance from the zero point.">
        <Term sign="≈" kind="real" formula="Σ s_x" />
        <Term kind="integer" formula="(q_x − z_x)" />
        <Term sign="×" kind="real" formula="s_w" />
        <Term kind="integer" formula="(q_w − z_w)" />
      </Line>
      <Line says="Every product has the same two scales, so they move outside. Only integers are left in the sum.">
        <Term sign="=" kind="real" formula="s_x" value={scale("s_x")} />
        <Term sign="×" kind="real" formula="s_w" value={scale("s_w")} />
        <Term
          sign="×"
          kind="integer"
          formula="Σ (q_x − z_x)(q_w − z_w)"
          value={result("accumulator")}
          note="the int32 accumulator"
        />
      </Line>
      <Line says="Multiply out the brackets, and the inner loop needs nothing but the stored codes.">
        <Term kind="integer" formula="acc" value={result("accumulator")} />
        <Term
          sign="="
          kind="integer"
          formula="Σ q_x × q_w"
          value={whole(products)}
          note={
            products?.value === findStep(steps, "products")?.result.value
              ? "the inner loop"
              : "with pairs clipped"
          }
        />
        <Term
          sign="−"
          kind="integer"
          formula="z_x Σ q_w"
          value={result("input_zero_point")}
          note="once a column"
        />
        <Term
          sign="−"
          kind="integer"
          formula="z_w Σ q_x"
          value={result("weight_zero_point")}
          note="once a row"
        />
        <Term
          sign="+"
          kind="integer"
          formula="K z_x z_w"
          value={result("both_zero_points")}
          note="a constant"
        />
      </Line>
    </ol>
  );
}

function Line({ says, children }: { says: string; children: ComponentChildren }) {
  return (
    <li>
      <p>{says}</p>
      <div class="derivation-terms">{children}</div>
    </li>
  );
}

interface TermProps {
  /** The operator before it, which stays with it where the line breaks. */
  sign?: string;
  kind: "real" | "integer";
  formula: string;
  value?: string;
  note?: string;
}

function Term({ sign, kind, formula, value, note }: TermProps) {
  return (
    <span class="derivation-signed">
      {sign}
      <span class={`derivation-term ${kind}`}>
        <MathText text={formula} />
        {value && <b>{value}</b>}
        {note && <small>{note}</small>}
      </span>
    </span>
  );
}
