import type { Zeropoint } from "zeropoint";
import { type Attempt, attempt } from "../../core";
import type { Check, Mistake } from "./script";

export interface Judgement {
  given: number;
  right: boolean;
  /** The known mistake that leads to the given number. */
  mistake?: Mistake;
}

/** Reads one number with the core's parser. */
export function readAnswer(zp: Zeropoint, text: string): Attempt<number> {
  return attempt(() => {
    if (text.trim() === "") throw new Error("Give an answer first. A guess will do.");
    const [value, ...others] = zp.readTensor(text).values;
    if (value === undefined || others.length > 0 || !Number.isFinite(value)) {
      throw new Error("Type one number, with a point for any decimals.");
    }
    return value;
  });
}

export function judge(check: Check, given: number): Judgement {
  // The core's float32 results differ from what a pencil gives in their last digit.
  const isGiven = (value: number) =>
    Number.isInteger(value) ? value === given : Math.abs(value - given) <= 1e-6 * Math.abs(value);
  if (isGiven(check.answer)) return { given, right: true };
  return { given, right: false, mistake: check.mistakes.find(({ answer }) => isGiven(answer)) };
}
