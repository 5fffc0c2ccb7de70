import type { JSX } from "preact";
import { typeset } from "../drawing/text";

const NUMBER = String.raw`\d+(?:\.\d+)?(?:e[-+]?\d+)?`;
const NAME = String.raw`(?!Σ)\p{L}[\p{L}\p{M}\d]*`;
const POWER = String.raw`\^(?:(?<power>-?\w+)|\((?<longPower>(?:[^()]|\([^()]*\))*)\))`;
/** A number or a name with an optional subscript or power; else any one other character. */
const TOKEN = new RegExp(
  String.raw`(?<base>${NUMBER}|${NAME})(?:_(?<subscript>\w+))?(?:${POWER})?|\S`,
  "gu",
);

/** Sets a formula of the core, such as "round(x × (1 / s_x)) + z", in MathML. */
export function MathText({ text }: { text: string }) {
  return (
    <span class="math-text">
      {toPieces(text).map((piece, position) => (
        <math key={position}>{piece}</math>
      ))}
    </span>
  );
}

/** Browsers do not wrap MathML, so a formula is cut into pieces before its operators. */
function toPieces(text: string): JSX.Element[][] {
  const pieces: JSX.Element[][] = [[]];
  let afterOperand = false;
  for (const { 0: token, groups = {} } of text.matchAll(TOKEN)) {
    if (afterOperand && /^[+−=×/]$/.test(token)) pieces.push([]);
    pieces.at(-1)?.push(groups.base ? toOperand(groups) : toOperator(typeset(token), afterOperand));
    if (token === ",") pieces.push([]);
    afterOperand = groups.base !== undefined || /[)\]…]/.test(token);
  }
  return pieces;
}

function toOperand({ base = "", subscript, power, longPower }: Partial<Record<string, string>>) {
  const exponent = power ?? longPower;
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
