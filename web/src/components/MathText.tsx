import type { JSX } from "preact";
import { typeset } from "../drawing/text";

const NUMBER = String.raw`\d+(?:\.\d+)?(?:e[-+]?\d+)?`;
const NAME = String.raw`(?!Σ)\p{L}[\p{L}\p{M}\d]*`;
/** A number or a name with an optional subscript or power; else any one other character. */
const TOKEN = new RegExp(
  String.raw`(?<base>${NUMBER}|${NAME})(?:_(?<subscript>\w+))?(?:\^(?<power>[-−]?\w+))?|\S`,
  "gu",
);

/** Sets a formula of the core, such as "round(x × (1 / s_x)) + z", in MathML. */
export function MathText({ text }: { text: string }) {
  const tokens = [...text.matchAll(TOKEN)];
  const pieces: JSX.Element[][] = [[]];
  tokens.forEach((token, position) => {
    const previous = tokens[position - 1];
    const afterOperand = previous !== undefined && /[\p{L}\p{M}\d)\]|]$/u.test(previous[0]);
    if (afterOperand && token.groups?.base) pieces.at(-1)?.push(<mspace width="0.25em" />);
    pieces.at(-1)?.push(toElement(token, afterOperand));
    // Browsers do not wrap MathML, so a long formula is cut after its operators.
    if (afterOperand && /^[+−×,=]$/.test(token[0])) pieces.push([]);
  });
  return (
    <span class="math-text">
      {pieces.map((piece, position) => (
        <math key={position}>{piece}</math>
      ))}
    </span>
  );
}

function toElement(token: RegExpExecArray, afterOperand: boolean): JSX.Element {
  const { base, subscript, power } = token.groups ?? {};
  if (base === undefined) return toOperator(typeset(token[0]), afterOperand);
  let element = toAtom(base);
  if (subscript) element = <msub>{[element, toAtom(subscript)]}</msub>;
  if (power) element = <msup>{[element, toAtom(power)]}</msup>;
  return element;
}

function toAtom(text: string): JSX.Element {
  if (/^[-−]?\d/.test(text)) return <mn>{typeset(text)}</mn>;
  return <mi class={/^\p{L}\p{M}*$/u.test(text) ? "variable" : undefined}>{text}</mi>;
}

function toOperator(sign: string, afterOperand: boolean): JSX.Element {
  const isInfix = afterOperand && !/[()[\]|,^]/.test(sign);
  const space = isInfix ? "0.22em" : "0em";
  return (
    <mo stretchy={false} lspace={space} rspace={/[,Σ]/.test(sign) ? "0.25em" : space}>
      {sign}
    </mo>
  );
}
