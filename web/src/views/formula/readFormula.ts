import type { Params, RuleOptions, Step } from "zeropoint";
import type { Interval } from "../../drawing/scales";
import type { FieldReader } from "../../form/FieldReader";
import { readGivenParams, readGrid, readRule } from "../../form/readOptions";
import type { FormulaField } from "./fields";

/** One value's way to its code and back. */
export interface Formula {
  x: number;
  scale: number;
  zeroPoint: number;
  /** The parameters and the rule, as the core's calls take them. */
  options: Params & Required<RuleOptions>;
  /** Whether the result is the float that the code stands for, and nothing is stored. */
  fake: boolean;
  steps: Step[];
  /** Whether z goes in before rounding. */
  shiftsFirst: boolean;
  code: number;
  /** The real number that the code stands for. */
  restored: number;
  clamped: boolean;
  /** The real numbers that the lowest and the highest code stand for. */
  reach: Interval;
}

export function readFormula(read: FieldReader<FormulaField>): Formula {
  const { zp } = read;
  const x = read.number("x");
  const scale = read.number("scale");
  const zeroPoint = read.number("zero_point");
  const params = readGivenParams(read, { scale: "scale", zeroPoint: "zero_point" }, readGrid(read));
  const options = { ...(params ?? zp.params({})), ...readRule(read) };
  const fake = read.flag("fake");
  const steps = read
    .blame("like", () => zp.explainQuantize(x, { ...options, fake }))
    .filter(({ id }) => !(fake && id === "bits"));
  const ids = steps.map(({ id }) => id);
  const [low = 0, high = 0] = zp.dequantize([options.clampMin, options.clampMax], options);
  return {
    x,
    scale,
    zeroPoint,
    options,
    fake,
    steps,
    shiftsFirst: ids.indexOf("shift") < ids.indexOf("round"),
    code: findStep(steps, "clamp").result.value,
    restored: findStep(steps, "dequantize").result.value,
    clamped: findStep(steps, "clamp").event === "clamped",
    reach: { low, high },
  };
}

export function findStep(steps: readonly Step[], id: string): Step {
  const step = steps.find((candidate) => candidate.id === id);
  if (!step) throw new Error(`The core returned no “${id}” step.`);
  return step;
}
