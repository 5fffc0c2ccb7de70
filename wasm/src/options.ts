/** The options that each call takes. Any other is refused, since ignoring it would change a result. */

import * as Fields from "./fields.js";
import { RULE } from "./primitives.js";

// A quantized tensor serves as parameters, hence its shape and codes.
export const PARAMS = [...Fields.ParamsOptions, "shape", "codes"];
export const CALIBRATION = [...Fields.CalibrationOptions, "shape"];
export const QUANTIZE = [...PARAMS, ...CALIBRATION];
export const DYNAMIC = [...Fields.DynamicOptions, "shape"];
export const EXPLAIN = [...PARAMS, ...RULE, "index"];
export const NETWORK = [
  ...Fields.NetworkConfig,
  "config",
  "activationBits",
  "weightBits",
  "calibration",
  "activations",
];

const NESTED: Record<string, readonly string[] | undefined> = {
  input: PARAMS,
  output: PARAMS,
  outputs: PARAMS,
  activations: Fields.ActivationParams,
  activationOptions: CALIBRATION,
  weightOptions: CALIBRATION,
  fixedPoint: Fields.FixedPoint,
};

const LISTS = new Set(Fields.NUMBER_LISTS);

/** Block scales come nested, in the tensor's own order. A typed array would turn text into NaN. */
function flatNumbers(name: string, list: unknown[]): unknown[] {
  const flat = list.flat(Infinity);
  const position = flat.findIndex((item) => typeof item !== "number");
  if (position >= 0) {
    throw new Error(
      `${name} ${JSON.stringify(flat[position])} at position ${position} is not a number`,
    );
  }
  return flat;
}

function refuse(name: string, allowed: readonly string[]): never {
  const camelCase = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  const advice = allowed.includes(camelCase)
    ? `in JavaScript it is written ${camelCase}`
    : `here the options are ${[...new Set(allowed)].join(", ")}`;
  throw new Error(`unknown option "${name}": ${advice}`);
}

function checkedValue(name: string, value: unknown): unknown {
  const nested = NESTED[name];
  if (nested) {
    return name === "outputs" && Array.isArray(value)
      ? value.map((item: object) => checked(item, nested))
      : checked(value as object, nested);
  }
  if (!LISTS.has(name)) return value;
  const isTensor =
    typeof value === "object" && value !== null && "shape" in value && "values" in value;
  const list = isTensor ? value.values : value;
  return Array.isArray(list) ? flatNumbers(name, list) : list;
}

/** A copy for the bindings. An option that is unset or off asks for nothing, so it may be anything. */
export function checked<Options extends object>(
  options: Options | undefined,
  allowed: readonly string[],
): Options {
  if (
    options !== undefined &&
    (typeof options !== "object" || options === null || Array.isArray(options))
  ) {
    throw new Error(`got ${String(options)} where an object of options is needed`);
  }
  const copy: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(options ?? {})) {
    if (value !== undefined && value !== null && (value !== false || allowed.includes(name))) {
      copy[name] = allowed.includes(name) ? checkedValue(name, value) : refuse(name, allowed);
    }
  }
  return copy as Options;
}
