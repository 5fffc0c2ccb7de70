/** Steps as text to paste elsewhere. */

import type { Step } from "zeropoint";
import { type Token, tokensOf, workingOf } from "./formulaTokens";

const SYMBOLS: Partial<Record<string, string>> = {
  "−": "-",
  "×": String.raw`\times`,
  "·": String.raw`\cdot`,
  "…": String.raw`\dots`,
  "±": String.raw`\pm`,
  "<": "<",
  ">": ">",
  "|": "|",
  "\\": String.raw`\backslash`,
  "^": String.raw`\wedge`,
  "~": String.raw`\sim`,
  Σ: String.raw`\sum`,
};

export function stepsAsText(steps: readonly Step[]): string {
  const paragraphs = steps.map(
    (step, position) =>
      `${position + 1}. ${step.title}: ${equationOf(step)}\n   ${proseOf(step)}\n`,
  );
  return paragraphs.join("");
}

/** A list that needs no package. */
export function stepsAsLatex(steps: readonly Step[]): string {
  const items = steps.flatMap((step) => [
    String.raw`  \item \textbf{${proseAsLatex(step.title)}.} ${proseAsLatex(proseOf(step))}`,
    String.raw`    \[ ${formulaAsLatex(equationOf(step))} \]`,
  ]);
  return [String.raw`\begin{enumerate}`, ...items, String.raw`\end{enumerate}`, ""].join("\n");
}

function equationOf(step: Step): string {
  return [...workingOf(step), step.result.text].join(" = ");
}

function proseOf({ explanation, note }: Step): string {
  return note ? `${explanation} ${note}` : explanation;
}

function proseAsLatex(text: string): string {
  return text.replace(/./gu, (character) => {
    const symbol = SYMBOLS[character];
    return symbol ? `$${symbol}$` : escapeReserved(character);
  });
}

function formulaAsLatex(formula: string): string {
  return tokensOf(formula).map(tokenAsLatex).join(" ");
}

function tokenAsLatex({ text, base, subscript, exponent }: Token): string {
  if (base === undefined) return SYMBOLS[text] ?? escapeReserved(text);
  const below = subscript ? `_{${atomAsLatex(subscript)}}` : "";
  const above = exponent ? `^{${formulaAsLatex(exponent)}}` : "";
  return atomAsLatex(base) + below + above;
}

function atomAsLatex(atom: string): string {
  if (atom === "inf") return String.raw`\infty`;
  if (/^\d/.test(atom)) return atom.replace(/e(.+)/, String.raw`\mathrm{e}{$1}`);
  return atom.length === 1 ? atom : String.raw`\mathrm{${escapeReserved(atom)}}`;
}

function escapeReserved(text: string): string {
  return text.replace(/[#$%&_{}]/g, String.raw`\$&`);
}
