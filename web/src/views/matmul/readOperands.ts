import type {
  CalibrationOptions,
  ParamsOptions,
  QuantizedTensor,
  RuleOptions,
  Tensor,
} from "zeropoint";
import type { ExampleOperand } from "../../copy/example";
import type { FieldReader } from "../../form/FieldReader";
import { adoptPrinted, readDtype, readGivenParams } from "../../form/readOptions";
import type { MatmulField } from "./fields";
import type { Operand } from "./operation";

export type Reader = FieldReader<MatmulField>;

/** A tensor with leading axes of length 1 added, up to `rank`. */
export function withRank({ shape, values }: Tensor, rank: number): Tensor {
  return { shape: [...Array<number>(Math.max(rank - shape.length, 0)).fill(1), ...shape], values };
}

/** A flat list is one row of A. */
export function readMatrixA(read: Reader): Tensor {
  return requireMatrix(read, "a", withRank(read.tensor("a"), 2));
}

/** A flat list is one column of B, unless A has a single column to meet it. */
export function readMatrixB(read: Reader, a: Tensor): Tensor {
  const b = read.tensor("b");
  if (b.shape.length > 1 || a.shape[1] === 1) return requireMatrix(read, "b", withRank(b, 2));
  return { shape: [b.values.length, 1], values: b.values };
}

function requireMatrix(read: Reader, name: "a" | "b", tensor: Tensor): Tensor {
  const rank = tensor.shape.length;
  return rank === 2 ? tensor : read.refuse(name, `A matrix has 2 axes, and this has ${rank}.`);
}

/** An operand without its real values, unless it was typed as those. */
export function asTyped(read: Reader, { real, quantized }: Required<Operand>): ExampleOperand {
  return read.text("inputs") === "codes" ? { quantized } : { real, quantized };
}

export function readInput(read: Reader, tensor: Tensor, rule: RuleOptions) {
  const dtype = readDtype(read, "a_dtype");
  return readOperand(
    read,
    "a",
    tensor,
    { dtype },
    { reduceRange: read.flag("reduce_range"), ...rule },
  );
}

/** Signed weights are calibrated symmetrically, as every framework does by default. */
export function readWeights(read: Reader, tensor: Tensor, channelAxis: number, rule: RuleOptions) {
  const dtype = readDtype(read, "b_dtype");
  const counts = (["b_scale", "b_zero_point"] as const).map((name) => read.list(name)?.length ?? 0);
  const calibrated = read.text("inputs") === "real" && read.isBlank("b_scale");
  const perChannel = counts.some((count) => count > 1) || (calibrated && read.flag("per_column"));
  const grid = { dtype, axis: perChannel ? channelAxis : null };
  return readOperand(read, "b", tensor, grid, { symmetric: dtype === "int8", ...rule });
}

function readOperand(
  read: Reader,
  name: "a" | "b",
  tensor: Tensor,
  grid: ParamsOptions,
  calibration: CalibrationOptions,
): Required<Operand> {
  const { zp } = read;
  const asCodes = read.choice("inputs", ["real", "codes"]) === "codes";
  const names = { scale: `${name}_scale`, zeroPoint: `${name}_zero_point` } as const;
  const params =
    adoptPrinted(read, read.tensor(name).params, { ...names, dtype: `${name}_dtype` }) ??
    readGivenParams(read, names, grid, asCodes ? 1 : undefined);
  const rule = { like: calibration.like, unfused: calibration.unfused };

  if (params && tensor.values.length > 0) {
    const counted = read.isBlank(names.scale) ? names.zeroPoint : names.scale;
    read.blame(counted, () => zp.groupOf({ ...params, shape: tensor.shape }, 0));
  }
  const quantized: QuantizedTensor = read.blame(name, () =>
    asCodes
      ? zp.fromCodes(
          { shape: tensor.shape, values: read.codes(name, params?.dtype).values },
          params,
        )
      : zp.quantize(tensor, params ? { ...params, ...rule } : { ...grid, ...calibration }),
  );
  const real = asCodes ? { shape: tensor.shape, values: zp.dequantize(quantized, rule) } : tensor;
  return { real, quantized };
}
