import type { Tensor, Variant } from "zeropoint";
import type { Found } from "../../components/Finding";
import { attempt, titleOfRule } from "../../core";
import type { Reader } from "./readOperands";
import { readOperation } from "./readOperation";

/**
 * Where the page calibrates, each rule has scales and codes of its own. `onOurs` tried the rules on
 * those that are shown, so its matches need not hold once one is chosen.
 */
export function diagnoseCalibrated(
  read: Reader,
  expected: Tensor,
  flat: number,
  onOurs: Found,
): Found | undefined {
  const first = expected.values.length === 1 ? flat : 0;
  function gives({ like, saturatePairs }: Variant): boolean {
    const other = read.with({ like, saturate_pairs: saturatePairs ? "1" : "", unfused: "" });
    const run = attempt(() => readOperation(other).output.values);
    return (
      run.ok && Array.from(expected.values).every((value, at) => value === run.value[first + at])
    );
  }
  const matches: Variant[] = [];
  for (const { name: like, variationOf } of read.zp.rules) {
    if (matches.some((match) => match.like === variationOf)) continue;
    const match = [false, true]
      .map((saturatePairs) => ({ like, saturatePairs, unfused: false }))
      .find(gives);
    if (match) matches.push(match);
  }
  if (matches.length > 0) return { ...onOurs, matches, slips: [], closest: null };
  if (onOurs.matches.length === 0) return onOurs;
  const titles = onOurs.matches.map(({ like }) => titleOfRule(read.zp, like)).join(", ");
  read.note(
    "got",
    `No rule gives this once it calibrates for itself. On the scales and codes shown here, these do: ${titles}.`,
  );
  return undefined;
}
