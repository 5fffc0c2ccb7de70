/** The library's options, in the order that C++ declares them, less those at their defaults. */

import type {
  CalibrationOptions,
  ConvGeometry,
  DynamicOptions,
  OneOrMany,
  Params,
  Zeropoint,
} from "zeropoint";

export type Options = Record<string, string | number | boolean | number[] | undefined>;

export function entriesOf(options: Options) {
  return Object.entries(options).flatMap(([name, value]) =>
    value === undefined || value === false ? [] : [[name, value] as const],
  );
}

export function hasCustomRange(zp: Zeropoint, { dtype, clampMin, clampMax }: Params): boolean {
  const whole = zp.params({ dtype });
  return clampMin !== whole.clampMin || clampMax !== whole.clampMax;
}

export function paramsOptions(zp: Zeropoint, params: Params): Options {
  const zeroPoints = [params.zeroPoint].flat();
  return {
    dtype: params.dtype,
    scale: params.scale,
    zeroPoint: new Set(zeroPoints).size === 1 ? zeroPoints[0] : zeroPoints,
    axis: params.axis ?? undefined,
    blockSize: params.blockSize || undefined,
    ...(hasCustomRange(zp, params) && { quantMin: params.clampMin, quantMax: params.clampMax }),
    floatZeroPoint: params.floatZeroPoint,
  };
}

export function calibrationOptions(options: CalibrationOptions): Options {
  return {
    dtype: options.dtype,
    axis: options.axis ?? undefined,
    blockSize: options.blockSize || undefined,
    symmetric: options.symmetric,
    reduceRange: options.reduceRange,
    quantMin: options.quantMin,
    quantMax: options.quantMax,
    floatZeroPoint: options.floatZeroPoint,
    method: methodOf(options) === "min-max" ? undefined : methodOf(options),
    averagingConstant: options.averagingConstant,
    percentile: options.percentile,
  };
}

export function dynamicOptions({ dtype, reduceRange }: DynamicOptions): Options {
  return { dtype, reduceRange };
}

/** The core reads underscores in a method's name too. */
export function methodOf({ method = "min-max" }: CalibrationOptions): string {
  return method.replaceAll("_", "-");
}

/** Each list at its full length: height and width, or top, left, bottom and right. */
export function fullGeometry({ stride = 1, padding = 0, dilation = 1, groups = 1 }: ConvGeometry) {
  const repeat = (option: OneOrMany, length: number) =>
    Array.from({ length }, (_, side) =>
      typeof option === "number" ? option : (option[side % option.length] ?? 0),
    );
  return {
    stride: repeat(stride, 2),
    padding: repeat(padding, 4),
    dilation: repeat(dilation, 2),
    groups,
  };
}

export function geometryOptions(geometry: ConvGeometry): Options {
  const { stride, padding, dilation, groups } = fullGeometry(geometry);
  const unless = (list: number[], usual: number) =>
    list.every((value) => value === usual) ? undefined : list;
  return {
    stride: unless(stride, 1),
    padding: unless(padding, 0),
    dilation: unless(dilation, 1),
    groups: groups === 1 ? undefined : groups,
  };
}
