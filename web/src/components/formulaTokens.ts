/** Splits a formula of the core, such as "round(x × (1 / s_x)) + z", for typesetting. */

import type { Step } from "zeropoint";

const NUMBER = String.raw`\d+(?:\.\d+)?(?:e[-+]?\d+)?`;
const NAME = String.raw`(?!Σ)\p{L}[\p{L}\p{M}\d]*`;
const POWER = String.raw`\^(?:(?<power>-?\w+)|\((?<longPower>(?:[^()]|\([^()]*\))*)\))`;
/** A number or a name with an optional subscript or power; else any one other character. */
const TOKEN = new RegExp(
  String.raw`(?<base>${NUMBER}|${NAME})(?:_(?<subscript>\w+))?(?:${POWER})?|\S`,
  "gu",
);

export interface Token {
  text: string;
  /** Unset for an operator or a bracket. */
  base?: string;
  subscript?: string;
  exponent?: string;
}

export function tokensOf(formula: string): Token[] {
  return Array.from(formula.matchAll(TOKEN), ({ 0: text, groups = {} }) => ({
    text,
    base: groups.base,
    subscript: groups.subscript,
    exponent: groups.power ?? groups.longPower,
  }));
}

/** The sides of "q = r + z = 8 + 1", without one that only repeats another, or the result. */
export function workingOf({ result, formula, worked }: Step): string[] {
  return [...new Set([result.symbol, formula, worked])].filter(
    (side) => side !== "" && side !== result.text,
  );
}
