/** The few marks that lessons are written with. */

import type { ComponentChildren } from "preact";
import type { Step } from "zeropoint";
import { MathText } from "../../components/MathText";
import { useCore } from "../../core";
import type { Kind } from "../../drawing/shading";
import { typeset } from "../../drawing/text";

/** Paragraphs, parted by blank lines. `*term*` introduces a term, and `_x_` is a variable. */
export function prose(texts: TemplateStringsArray, ...inserts: ComponentChildren[]) {
  const paragraphs: ComponentChildren[][] = [[]];
  texts.forEach((text, position) => {
    text.split(/\n\s*\n/).forEach((piece, breaks) => {
      if (breaks > 0) paragraphs.push([]);
      paragraphs
        .at(-1)
        ?.push(...withMarks(piece.replace(/\s+/g, " ").replaceAll(" = ", "\u00a0=\u00a0")));
    });
    paragraphs.at(-1)?.push(inserts[position]);
  });
  return paragraphs.map((children, position) => <p key={position}>{children}</p>);
}

function withMarks(text: string): ComponentChildren[] {
  return text.split(/(\*[^*]+\*|\b_[a-zA-Z]_\b)/).map((piece, position) => {
    if (position % 2 === 0) return piece;
    const inner = piece.slice(1, -1);
    return piece.startsWith("*") ? <dfn>{inner}</dfn> : <var>{inner}</var>;
  });
}

type Numbers = number | ArrayLike<number>;

/** A list of up to this many characters is kept on one line. */
const LONGEST_UNBROKEN = 24;

function Figure({ values, kind, rounded }: { values: Numbers; kind?: Kind; rounded?: boolean }) {
  const zp = useCore();
  const format = (value: number) => {
    if (rounded) return typeset(String(Number(value.toPrecision(3))));
    return typeset(zp.formatNumber(value, Number.isInteger(value) ? "integer" : "float32"));
  };
  const text =
    typeof values === "number" ? format(values) : `[${Array.from(values, format).join(", ")}]`;
  const short = text.length <= LONGEST_UNBROKEN ? "short" : "";
  return <span class={`figure ${kind ?? ""} ${short}`}>{text}</span>;
}

export const plain = (values: Numbers) => <Figure values={values} />;
export const real = (values: Numbers) => <Figure values={values} kind="real" />;
export const integer = (values: Numbers) => <Figure values={values} kind="integer" />;
export const error = (values: Numbers) => <Figure values={values} kind="error" />;
/** Three significant digits, for a sentence that says "about". */
export const roughly = (value: number, kind?: Kind) => (
  <Figure values={value} kind={kind} rounded />
);

export const code = (text: string) => <code>{text}</code>;
export const math = (text: string) => <MathText text={text} />;

/** A formula on a line of its own. */
export const display = (text: string) => (
  <span class="display">
    <MathText text={text} />
  </span>
);

/** A step of the core with its numbers filled in: "8 + 1 = 9". */
export const worked = (step: Step) => math(`${step.worked} = ${step.result.text}`);
