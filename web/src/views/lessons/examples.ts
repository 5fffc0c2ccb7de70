/** Runs a lesson's example on the core, and gives the link that shows the same in a view. */

import type { DType, ParamsOptions, Step, Zeropoint } from "zeropoint";
import type { Fields } from "../../address/link";
import { withHandle } from "../../core";
import { math, prose } from "./prose";
import type { Mistake, Scene } from "./script";

type Matrix = readonly (readonly number[])[];

interface Grid {
  scale: number;
  zeroPoint: number;
  dtype: DType;
}

/** `{ zeroPoint: 3, symmetric: true }` as a link has it: `zero_point=3&symmetric=1`. */
export function toFields(options: object): Fields {
  const nameOf = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const textOf = (value: unknown): string => {
    if (!Array.isArray(value)) return value === true ? "1" : String(value);
    return Array.isArray(value[0])
      ? value.map((row) => row.join(" ")).join("\n")
      : value.join(", ");
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [nameOf(key), textOf(value)]));
}

export function finderOf(steps: readonly Step[]) {
  const step = (id: string) => {
    const found = steps.find((candidate) => candidate.id === id);
    if (!found) throw new Error(`The core returned no “${id}” step.`);
    return found;
  };
  return { step, after: (id: string) => step(id).result.value };
}

function sceneMaker(view: string, options: object) {
  return (part: string, { steps, ...more }: { steps?: string[]; [name: string]: unknown } = {}) =>
    ({ view, fields: toFields({ ...options, ...more }), part, steps }) satisfies Scene;
}

/** One real number, for the Formula view. */
export function oneValue(
  zp: Zeropoint,
  x: number,
  options: Grid & { like?: string; floatZeroPoint?: boolean },
) {
  const { step, after } = finderOf(zp.explainQuantize(x, options));
  const { clampMin, clampMax } = zp.params({ dtype: options.dtype });
  const [low = 0, high = 0] = zp.dequantize([clampMin, clampMax], options);
  const slips = zp.trySlips(x, options);
  return {
    ...{ x, ...options, step, after, clampMin, clampMax, low, high },
    code: after("clamp"),
    restored: after("dequantize"),
    /** The code that one wrong formula gives. */
    slip: (wanted: string) => slips.find(({ id }) => id === wanted)?.code ?? NaN,
    /** What the usual wrong formulas give. */
    mistakes: slips.map(({ code, formula, explanation }): Mistake => ({
      answer: code,
      reason: prose`That is what ${math(formula)} gives. ${explanation}`,
    })),
    scene: sceneMaker("formula", { x, ...options }),
  };
}

interface TensorOptions extends Partial<Grid> {
  axis?: number;
  symmetric?: boolean;
  method?: "percentile";
  percentile?: number;
}

/** A list or a matrix, for the Tensor view. Without a scale it is calibrated. */
export function manyValues(
  zp: Zeropoint,
  data: readonly number[] | Matrix,
  options: TensorOptions,
) {
  const values = data.flat();
  const tensor = zp.quantize(data, options);
  const restored = zp.dequantize(tensor);
  const scales = [tensor.scale].flat();
  return {
    ...{ values, tensor, restored, scales },
    codes: Array.from(tensor.codes),
    /** Those of the first channel, where there are several. */
    scale: scales[0] ?? 0,
    zeroPoint: [tensor.zeroPoint].flat()[0] ?? 0,
    /** The largest error among the elements from `first` up to `end`. */
    worstError: (first = 0, end = values.length) =>
      zp.measureError(values.slice(first, end), restored.slice(first, end)).maxAbs,
    calibration: () => finderOf(zp.explainCalibration(data, options)),
    scene: sceneMaker("tensor", { data, ...options }),
  };
}

interface ProductOptions {
  aDtype?: DType;
  aScale?: number;
  aZeroPoint?: number;
  bScale?: number;
  /** Without it the product stops at the accumulator. */
  outputScale?: number;
  outputZeroPoint?: number;
  like?: string;
  saturatePairs?: boolean;
}

/** A row of codes times a column of int8 codes, for the Matmul view. */
export function dotProduct(
  zp: Zeropoint,
  a: readonly number[],
  b: readonly number[],
  options: ProductOptions = {},
) {
  const { aDtype: dtype, like, saturatePairs } = options;
  const input = zp.fromCodes([a], { dtype, scale: options.aScale, zeroPoint: options.aZeroPoint });
  const weights: ParamsOptions = { dtype: "int8", scale: options.bScale };
  const output = { dtype, scale: options.outputScale, zeroPoint: options.outputZeroPoint };
  const column = b.map((weight) => [weight]);
  const trace =
    output.scale === undefined
      ? zp.explainMatmul(input, zp.fromCodes(column, weights), 0, { saturatePairs })
      : withHandle(
          zp.linear({ weight: zp.fromCodes([b], weights), input, output, like, saturatePairs }),
          (layer) => layer.explain(input, 0),
        );
  return {
    ...{ a, b, ...finderOf(trace.steps), pairs: trace.pairs },
    scene: sceneMaker("matmul", { inputs: "codes", a, b, ...options }),
  };
}

/** What one code stands for. */
export function realOf(zp: Zeropoint, code: number, options: ParamsOptions): number {
  return zp.dequantize([code], options)[0] ?? 0;
}

export function formatsScene(part: string, options: object, steps?: string[]): Scene {
  return sceneMaker("formats", options)(part, { steps });
}
