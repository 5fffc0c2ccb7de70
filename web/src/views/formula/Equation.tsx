import type { ComponentChildren } from "preact";
import { useCore } from "../../core";
import { typeset } from "../../drawing/text";
import { findStep, type Formula } from "./readFormula";

interface EquationProps {
  formula: Formula;
  activeId: string | undefined;
  stale: boolean;
}

/** The formula in symbols, then with the numbers filled in. The active step's term is lit. */
export function Equation({ formula, activeId, stale }: EquationProps) {
  const zp = useCore();
  const { steps, options } = formula;
  const layout = { activeId, shiftFirst: formula.shiftsFirst };
  const x = typeset(zp.formatNumber(formula.x));
  const scale = zp.formatNumber(formula.scale, "float64");
  const zeroPoint = typeset(zp.formatNumber(formula.zeroPoint, "float64"));
  // MathML does not wrap, so the style sheet shrinks a long line until it fits.
  const digits = Math.max(x.length, scale.length) + zeroPoint.length;
  const term = (id: string) => ({ class: id === activeId ? "term lit" : "term", "data-term": id });

  return (
    <div class="equation">
      <div class="equation-line">
        <math displaystyle>
          <mi class="variable integer">q</mi>
          <mo>=</mo>
          <Quantization
            {...layout}
            x={<mi class="variable real">x</mi>}
            scale={<mi class="variable">s</mi>}
            zeroPoint={<mi class="variable">z</mi>}
          />
        </math>
        <math displaystyle class="filled-in" style={{ "--digits": digits }}>
          <mo>=</mo>
          <Quantization
            {...layout}
            x={<mn class="real">{x}</mn>}
            scale={<mn>{scale}</mn>}
            zeroPoint={
              formula.zeroPoint < 0 ? (
                <Brackets>
                  <mn>{zeroPoint}</mn>
                </Brackets>
              ) : (
                <mn>{zeroPoint}</mn>
              )
            }
          />
        </math>
        <span class="equation-result">
          ={" "}
          <span {...term("bits")}>
            <output class="integer" aria-label="quantized value">
              {stale ? "" : findStep(steps, "clamp").result.text}
            </output>
          </span>
        </span>
      </div>
      <p class="equation-return">
        <span>
          In {options.dtype}, from {typeset(String(options.clampMin))} to{" "}
          {typeset(String(options.clampMax))}.
        </span>{" "}
        <span {...term("dequantize")}>
          {formula.fake ? "Only the float is kept:" : "It reads back as"}{" "}
          <b class="real">{typeset(findStep(steps, "dequantize").result.text)}</b>,
        </span>{" "}
        <span {...term("error")}>
          an error of <b class="error">{typeset(findStep(steps, "error").result.text)}</b>.
        </span>
      </p>
    </div>
  );
}

interface QuantizationProps {
  x: ComponentChildren;
  scale: ComponentChildren;
  zeroPoint: ComponentChildren;
  activeId: string | undefined;
  /** Whether z goes in before rounding. */
  shiftFirst: boolean;
}

function Quantization({ x, scale, zeroPoint, activeId, shiftFirst }: QuantizationProps) {
  const term = (id: string, content: ComponentChildren) => (
    <mrow class={id === activeId ? "term lit" : "term"} data-term={id}>
      {content}
    </mrow>
  );
  const call = (name: string, argument: ComponentChildren) =>
    term(name, [<mi>{name}</mi>, <Brackets>{argument}</Brackets>]);
  const shift = term("shift", [
    <mo lspace="0.22em" rspace="0.22em">
      +
    </mo>,
    zeroPoint,
  ]);
  const quotient = term("scale", <mfrac>{[x, scale]}</mfrac>);
  return call(
    "clamp",
    shiftFirst ? call("round", [quotient, shift]) : [call("round", quotient), shift],
  );
}

function Brackets({ children }: { children: ComponentChildren }) {
  return (
    <mrow>
      <mo stretchy={false}>(</mo>
      {children}
      <mo stretchy={false}>)</mo>
    </mrow>
  );
}
