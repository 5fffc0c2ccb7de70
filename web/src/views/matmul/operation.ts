/** What the view needs of a matrix product, a dynamic Linear or a convolution. */

import type { Diagnosis, QuantizedTensor, RuleOptions, Tensor, Trace } from "zeropoint";
import type { LayerExample } from "../../copy/example";

export interface Operand {
  /** As typed, or what typed codes stand for. */
  real: Tensor;
  /** Missing for the input of a dynamic Linear, which the layer quantizes itself. */
  quantized?: QuantizedTensor;
}

export type Output =
  | { kind: "codes"; values: ArrayLike<number>; tensor: QuantizedTensor; restored: Float32Array }
  | { kind: "accumulators"; values: Int32Array }
  | { kind: "floats"; values: Float32Array; restored: Float32Array };

/** The plain data of an operation, which a worker can hand over. */
export interface Computed {
  names: { a: string; b: string; sign: string };
  a: Operand;
  b: Operand;
  rule: RuleOptions;
  saturatePairs: boolean;
  /** The same operation in floating point. It has the output's shape. */
  floatAnswer: Tensor<Float32Array>;
  output: Output;
  example: LayerExample;
}

export interface Operation extends Computed {
  explain(flat: number, saturatePairs: boolean): Trace;
  /** `expected` is the whole output, or one number for the output at `flat`. */
  diagnose(expected: Tensor, flat: number): Diagnosis;
  /** The same for sums before rescaling, where the operation shows them. */
  diagnoseAccumulators?(expected: Tensor, flat: number): Diagnosis;
}
