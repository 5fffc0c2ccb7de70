/** The types that have no struct in C++, on which the generated fields.ts builds. */

/** Types narrower than a byte hold one code per element. */
export type Codes = Uint8Array | Int8Array | Uint16Array | Int16Array | Int32Array;

export type NestedNumbers = number | readonly NestedNumbers[];

/** Values in row-major order. */
export interface Tensor<Values = ArrayLike<number>> {
  shape: readonly number[];
  values: Values;
}

/** A number, nested arrays, a typed array (flat, unless the options give a shape) or a Tensor. */
export type TensorLike = NestedNumbers | ArrayLike<number> | Tensor;

export type OneOrMany = number | ArrayLike<number>;

/** One number, or [height, width]. Padding may also be [top, left, bottom, right]. */
export type Sides = OneOrMany;

/** A flat row-major position, or one index per axis. */
export type Index = number | readonly number[];

export interface RuleOptions {
  /** One of `rules`; "pytorch" by default. */
  like?: string;
  /** Imitates a build of the framework without fused multiply-add. */
  unfused?: boolean;
}

export const RULE = ["like", "unfused"];

export interface ShapeOption {
  /** The shape of a flat array. */
  shape?: readonly number[];
}

export interface OutOption<Result> {
  /** Receives the result. A new array each call can cost more than the arithmetic does. */
  out?: Result;
}
