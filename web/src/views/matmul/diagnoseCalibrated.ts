import type { Diagnosis, Tensor, Variant } from "zeropoint";
import { attempt } from "../../core";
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
  onOurs: Diagnosis,
): Diagnosis {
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
  if (matches.length > 0) {
    const names = matches.map(
      ({ like, saturatePairs }) => like + (saturatePairs ? " with pair saturation" : ""),
    );
    return {
      ...onOurs,
      matches,
      slips: [],
      closest: null,
      summary: `Reproduced by ${names.join(", ")}.`,
    };
  }
  return onOurs.matches.length === 0
    ? onOurs
    : {
        ...onOurs,
        matches,
        summary: `${onOurs.summary} That is on the scales and codes shown here: calibrating for itself, none gives this.`,
      };
}
