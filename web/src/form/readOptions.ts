/**
 * Options that several views share. Each is shown to the core as soon as it is read, so that a
 * refusal lands beside the field that caused it.
 */

import type { Params, ParamsOptions, RuleOptions } from "zeropoint";
import { flatIndex } from "../drawing/shape";
import type { FieldReader } from "./FieldReader";
import { isAmbiguousPair } from "./pastedParams";

type Reader<Name extends string, Needed extends string> = FieldReader<Name | Needed>;

export const ruleDefaults = { like: "pytorch", unfused: "" };
export const rangeDefaults = { quant_min: "", quant_max: "", float_zero_point: "" };

export function readRule<Name extends string>(
  read: Reader<Name, keyof typeof ruleDefaults>,
): Required<RuleOptions> {
  const rule = { like: read.text("like"), unfused: read.flag("unfused") };
  read.blame("like", () => read.zp.quantize(0, { scale: 1, ...rule }));
  return rule;
}

export function readDtype<Name extends string>(read: FieldReader<Name>, name: Name) {
  return read.blame(name, () => read.zp.params({ dtype: read.text(name) }).dtype);
}

/** The integer type and its range. */
export function readGrid<Name extends string>(
  read: Reader<Name, "dtype" | keyof typeof rangeDefaults>,
): ParamsOptions {
  const dtype = readDtype(read, "dtype");
  const quantMin = read.optionalNumber("quant_min");
  const quantMax = read.optionalNumber("quant_max");
  // A float zero point may lie anywhere, which leaves only the range to be judged.
  const anyZeroPoint = { dtype, floatZeroPoint: true };
  read.blame("quant_min", () => read.zp.params({ ...anyZeroPoint, quantMin }));
  read.blame("quant_max", () => read.zp.params({ ...anyZeroPoint, quantMin, quantMax }));
  return { dtype, quantMin, quantMax, floatZeroPoint: read.flag("float_zero_point") };
}

/** Typed scales and zero points; undefined where the scale is blank and has no `defaultScale`. */
export function readGivenParams<Name extends string>(
  read: FieldReader<Name>,
  names: { scale: Name; zeroPoint: Name },
  grid: ParamsOptions,
  defaultScale?: number,
): Params | undefined {
  const zeroPoint = read.oneOrMany(names.zeroPoint);
  let scale = read.oneOrMany(names.scale);
  if (scale === undefined && defaultScale !== undefined) {
    scale = Array.isArray(zeroPoint) ? zeroPoint.map(() => defaultScale) : defaultScale;
  }
  if (scale === undefined) {
    if (zeroPoint === undefined) return undefined;
    read.refuse(names.scale, "Type a scale too, or clear the zero point to calibrate both.");
  }
  if (isAmbiguousPair(read.zp, read.text(names.scale))) {
    read.note(
      names.scale,
      "Read as two scales. If the second is a zero point, move it to its own field.",
    );
  }
  read.blame(names.scale, () => read.zp.params({ ...grid, floatZeroPoint: true, scale }));
  return read.blame(names.zeroPoint, () => read.zp.params({ ...grid, scale, zeroPoint }));
}

/** A quantized tensor's printout brings parameters, which count until a scale or zero point is typed. */
export function adoptPrinted<Name extends string>(
  read: FieldReader<Name>,
  printed: Params | undefined,
  names: { dtype: Name; scale: Name; zeroPoint: Name },
): Params | undefined {
  if (!printed || !read.isBlank(names.scale) || !read.isBlank(names.zeroPoint)) return undefined;
  const shown = (value: number | number[]) =>
    Array.isArray(value) ? `one for each position along axis ${printed.axis}` : value;
  read.note(names.scale, `From the printout: ${shown(printed.scale)}.`);
  read.note(names.zeroPoint, `From the printout: ${shown(printed.zeroPoint)}.`);
  if (read.text(names.dtype) !== printed.dtype) {
    read.note(names.dtype, `The printout’s ${printed.dtype} is used until you type a scale.`);
  }
  return printed;
}

/** The flat position of the selected element, typed as one index per axis. */
export function readCell<Name extends string>(
  read: Reader<Name, "cell">,
  shape: readonly number[],
): number {
  const index = read.oneOrMany("cell") ?? 0;
  read.blame("cell", () => read.zp.groupOf({ shape }, index));
  return typeof index === "number" ? index : flatIndex(shape, index);
}
