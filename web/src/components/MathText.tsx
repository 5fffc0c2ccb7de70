import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { typeset } from "../drawing/text";
import { type Token, tokensOf } from "./formulaTokens";

/** Sets a formula of the core, such as "round(x × (1 / s_x)) + z", in MathML. */
export function MathText({ text }: { text: string }) {
  const sides = useMemo(() => toSides(text), [text]);
  return <span class="math-text">{sides}</span>;
}

/** The style sheet breaks a long equation between its sides, before it breaks within one. */
function toSides(text: string): JSX.Element[] {
  return text.split(/ (?== )/).map((side, position) => (
    <span class="math-side">
      {toPieces(side, position > 0).map((piece) => (
        <math>{piece}</math>
      ))}
    </span>
  ));
}

/** Browsers do not wrap MathML, so a formula is cut into pieces before its operators. */
function toPieces(text: string, afterOperand = false): JSX.Element[][] {
  const pieces: JSX.Element[][] = [[]];
  for (const token of tokensOf(text)) {
    const { text: sign, base } = token;
    if (afterOperand && /^[+−=×/]$/.test(sign)) pieces.push([]);
    pieces.at(-1)?.push(base ? toOperand(token) : toOperator(typeset(sign), afterOperand));
    if (sign === ",") pieces.push([]);
    afterOperand = base !== undefined || /[)\]…]/.test(sign);
  }
  return pieces.filter((piece) => piece.length > 0);
}

function toOperand({ base = "", subscript, exponent }: Token) {
  let element = toAtom(base);
  if (subscript) element = <msub>{[element, toAtom(subscript)]}</msub>;
  if (exponent) element = <msup>{[element, <mrow>{toPieces(exponent)}</mrow>]}</msup>;
  return element;
}

function toAtom(text: string): JSX.Element {
  if (/^\d/.test(text)) return <mn>{text.replace("-", "−")}</mn>;
  return <mi class={/^\p{L}\p{M}*$/u.test(text) ? "variable" : undefined}>{text}</mi>;
}

function toOperator(sign: string, afterOperand: boolean): JSX.Element {
  const space = afterOperand && !/[()[\],]/.test(sign) ? "0.22em" : "0em";
  return (
    <mo stretchy={false} lspace={space} rspace={/[,Σ]/.test(sign) ? "0.25em" : space}>
      {sign}
    </mo>
  );
}
