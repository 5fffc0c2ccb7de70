import type { CalibrationOptions, Params, RuleOptions } from "zeropoint";
import type { Interval } from "../../drawing/scales";
import type { FieldReader } from "../../form/FieldReader";
import type { TensorField } from "./fields";
import { spreadSample } from "./groups";
import { readQuantization } from "./readQuantization";

/** Few enough to calibrate on in every frame of a drag. */
const MOST_VALUES = 2048;

/** A tensor's widest value, set apart from the others. */
export interface Sample {
  widest: number;
  /** All of the others, or some of them with their extremes. */
  others: Float32Array;
  isWhole: boolean;
  range: Interval;
  calibration: CalibrationOptions;
  rule: RuleOptions;
}

/** Gives null where there are no others, or they are all zero. */
export function readSample(read: FieldReader<TensorField>): Sample | null {
  const { data, calibration, rule } = readQuantization(read);
  const whole = read.zp.histogramOf(data.values, 1);
  const widest = -whole.min > whole.max ? whole.min : whole.max;
  const flat = data.values.indexOf(widest);
  if (flat < 0) return null;
  const rest = data.values.slice(1);
  rest.set(data.values.subarray(0, flat));
  const { min, max } = read.zp.histogramOf(rest, 1);
  if (rest.length === 0 || (min === 0 && max === 0)) return null;

  const isWhole = rest.length <= MOST_VALUES;
  const others = isWhole ? rest : Float32Array.of(min, max, ...spreadSample(rest, MOST_VALUES - 2));
  return {
    ...{ widest, isWhole, rule },
    others: others.filter(Number.isFinite),
    range: { low: Math.min(min, 0), high: Math.max(max, 0) },
    calibration: { ...calibration, axis: null, blockSize: 0 },
  };
}

/** How the other values fare on one grid. */
export interface Fate {
  params: Params;
  restored: Float32Array;
  lowestCode: number;
  highestCode: number;
  rms: number;
}

export interface Study {
  sample: Sample;
  outlier: number;
  without: Fate;
  beside: Fate;
}

export function readStudy(read: FieldReader<TensorField>, sample: Sample): Study {
  const { zp } = read;
  const { others, calibration, rule } = sample;
  const outlier = read.optionalNumber("outlier") ?? sample.widest;

  function fateOn(calibrated: Float32Array): Fate {
    const params = zp.calibrate(calibrated, calibration);
    const tensor = zp.quantize(others, { ...params, ...rule });
    const restored = zp.dequantize(tensor, rule);
    const { min, max } = zp.histogramOf(tensor.codes, 1);
    const { rms } = zp.measureError(others, restored);
    return { params, restored, lowestCode: min, highestCode: max, rms };
  }
  return read.blame("outlier", () => ({
    sample,
    outlier,
    without: fateOn(others),
    beside: fateOn(Float32Array.of(...others, outlier)),
  }));
}
