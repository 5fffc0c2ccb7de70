import type {
  CalibrationOptions,
  Diagnosis,
  DynamicOptions,
  Method,
  Observer,
  Params,
  ParamsOptions,
  QuantizedTensor,
  RuleOptions,
  Step,
  Tensor,
  TensorLike,
} from "zeropoint";
import type { Choice } from "../../copy/example";
import { withHandle } from "../../core";
import { sizeOf } from "../../drawing/shape";
import type { FieldReader } from "../../form/FieldReader";
import { adoptPrinted, readGivenParams, readGrid, readRule } from "../../form/readOptions";
import { advance, remembered } from "../../work/jobs";
import type { TensorField } from "./fields";

type Reader = FieldReader<TensorField>;
type Data = Tensor<Float32Array>;

const PARAMS_FIELDS = { scale: "scale", zeroPoint: "zero_point" } as const;

/** A tensor's codes under given, calibrated or dynamic parameters. */
interface Scheme {
  quantized: QuantizedTensor;
  choice: Choice;
  /** How one group's s and z were chosen. Given parameters have no such steps. */
  explainParams?(group: number): Step[];
  diagnose(expected: TensorLike): Diagnosis;
  /** The calibration to use when comparing one scale with many. */
  calibration: CalibrationOptions;
  /** What that calibration sees, where it is not the tensor as one batch. */
  batches?: Data[];
}

export interface Quantization extends Scheme {
  data: Data;
  rule: RuleOptions;
}

export const readQuantization = remembered((read: Reader): Quantization => {
  const { shape, values, params } = read.tensor("data");
  const data = { shape, values: toFloat32(values) };
  advance(0.25);
  const rule = readRule(read);
  const printed = adoptPrinted(read, params, { ...PARAMS_FIELDS, dtype: "dtype" });
  if (printed) {
    for (const name of ["axis", "block_size", "symmetric"] as const) {
      if (!read.isBlank(name))
        read.note(name, "The printout brings its own parameters, so this changes nothing.");
    }
    const grid = { dtype: printed.dtype, axis: printed.axis };
    return { data, rule, ...given(read, data, { params: printed, grid, rule }) };
  }
  const grid = {
    ...readGrid(read),
    reduceRange: read.flag("reduce_range"),
    ...readGroups(read, data),
  };
  const typed = readGivenParams(read, PARAMS_FIELDS, grid);
  const scheme = typed
    ? given(read, data, { params: typed, grid, rule })
    : (read.text("method") === "dynamic" ? readDynamic : readCalibrated)(read, data, grid, rule);
  return { data, rule, ...scheme };
});

/** The Model view hands over float32 values, which need no copy. */
function toFloat32(values: ArrayLike<number>): Float32Array {
  return values instanceof Float32Array ? values : new Float32Array(values);
}

/** Which values share a scale. */
function readGroups(read: Reader, { shape }: Data): ParamsOptions {
  const axis = read.optionalNumber("axis");
  const blockSize = read.optionalNumber("block_size");
  if (axis === undefined && blockSize === undefined) return {};
  // Zeros keep a fault in the data from being taken for a fault of the axis.
  const zeros = { shape, values: new Float32Array(sizeOf(shape)) };
  read.blame("axis", () => read.zp.calibrate(zeros, { axis }));
  if (blockSize !== undefined) {
    read.blame("block_size", () => read.zp.calibrate(zeros, { axis, blockSize }));
  }
  return { axis, blockSize };
}

function given(
  read: Reader,
  data: Data,
  { params, grid, rule }: { params: Params; grid: ParamsOptions; rule: RuleOptions },
): Scheme {
  const options = { ...params, ...rule };
  return {
    quantized: read.blame("scale", () => read.zp.quantize(data, options)),
    choice: { kind: "given" },
    diagnose: (expected) => read.zp.diagnoseQuantize(data, expected, options),
    calibration: { ...grid, ...rule },
  };
}

function readDynamic(read: Reader, data: Data, grid: ParamsOptions, rule: RuleOptions): Scheme {
  const { zp } = read;
  for (const name of ["axis", "block_size", "quant_min", "quant_max"] as const) {
    if (!read.isBlank(name))
      read.refuse(name, "Dynamic quantization does not take this; clear it.");
  }
  for (const name of ["symmetric", "float_zero_point"] as const) {
    if (read.flag(name)) read.refuse(name, "Dynamic quantization does not take this; turn it off.");
  }
  const options = { dtype: grid.dtype, reduceRange: grid.reduceRange, ...rule } as DynamicOptions;
  read.blame("method", () => zp.dynamicQuantize([0, 1], options));
  return {
    quantized: read.blame("data", () => zp.dynamicQuantize(data, options)),
    choice: { kind: "dynamic", options },
    explainParams: () => zp.explainDynamicParams(data, options),
    diagnose: (expected) => zp.diagnoseQuantize(data, expected, { ...options, dynamic: true }),
    calibration: options,
  };
}

function readCalibrated(read: Reader, data: Data, grid: ParamsOptions, rule: RuleOptions): Scheme {
  const { zp } = read;
  let options: CalibrationOptions = { ...grid, ...rule };
  const add = (name: TensorField, more: CalibrationOptions) => {
    options = { ...options, ...more };
    read.blame(name, () => zp.observer(options).dispose());
  };
  add("method", { method: read.text("method") as Method });
  add("symmetric", { symmetric: read.flag("symmetric") });
  if (options.method === "percentile") {
    add("percentile", { percentile: read.optionalNumber("percentile") });
  }
  let batches = [data];
  if (options.method === "moving-average") {
    add("averaging_constant", { averagingConstant: read.optionalNumber("averaging_constant") });
    if (read.flag("batches")) batches = splitFirstAxis(data);
  }

  const observed = <Result>(use: (observer: Observer) => Result) =>
    withHandle(zp.observer(options), (observer) => {
      for (const batch of batches) observer.observe(batch);
      return use(observer);
    });
  const params = read.blame("data", () => observed((observer) => observer.params()));
  const batched = batches.length > 1;
  return {
    quantized: read.blame(batched ? "batches" : "like", () =>
      zp.quantize(data, { ...params, ...rule }),
    ),
    choice: { kind: "calibrated", options, batched },
    explainParams: (group) => observed((observer) => observer.explain(group)),
    // A diagnosis would calibrate on the tensor as one batch, so it gets the parameters instead.
    diagnose: (expected) => zp.diagnoseQuantize(data, expected, batched ? params : options),
    calibration: options,
    batches: batched ? batches : undefined,
  };
}

function splitFirstAxis({ shape, values }: Data): Data[] {
  const [count = 1, ...rest] = shape;
  const size = sizeOf(rest);
  return Array.from({ length: count }, (_, batch) => ({
    shape: [1, ...rest],
    values: values.subarray(batch * size, (batch + 1) * size),
  }));
}
