/** What a view hands over to be written as code. It is all plain data. */

import type {
  CalibrationOptions,
  ConvGeometry,
  DynamicOptions,
  Params,
  QuantizedTensor,
  RuleOptions,
  Tensor,
} from "zeropoint";

export type Example = ValueExample | TensorExample | LayerExample;

export interface ValueExample {
  kind: "value";
  x: number;
  options: Params & RuleOptions;
  fake: boolean;
}

/** Where a tensor's scale and zero point come from. */
export type Choice =
  | { kind: "given" }
  | { kind: "dynamic"; options: DynamicOptions }
  /** With `batched`, each slice of the first axis is observed by itself. */
  | { kind: "calibrated"; options: CalibrationOptions; batched: boolean };

export interface TensorExample {
  kind: "tensor";
  data: Tensor;
  choice: Choice;
  rule: RuleOptions;
  /** The codes with any edits in place. */
  tensor: QuantizedTensor;
  /** Codes changed by hand, by flat position. */
  edits: ReadonlyMap<number, number>;
  /** What fake quantization gives, where that is all that the program is to compute. */
  faked?: Float32Array;
}

/** Without `real`, the operand was given as codes. */
export interface ExampleOperand {
  real?: Tensor;
  quantized: QuantizedTensor;
}

interface Operation {
  /** K × N in a product, and N × K in a Linear. */
  weight: ExampleOperand;
  rule: RuleOptions;
  saturatePairs: boolean;
  /** What the page shows. */
  result: ArrayLike<number>;
}

export interface ProductExample extends Operation {
  kind: "product";
  input: ExampleOperand;
}

export interface StaticExample extends Operation {
  kind: "linear" | "conv2d";
  input: ExampleOperand;
  output: Params;
  bias?: readonly number[];
  relu: boolean;
  geometry: ConvGeometry;
}

export interface DynamicExample extends Operation {
  kind: "dynamic";
  input: Tensor;
  bias?: readonly number[];
  relu: boolean;
  reduceRange: boolean;
}

export type LayerExample = ProductExample | StaticExample | DynamicExample;

export type Language = "pytorch" | "cpp" | "javascript";

/** Data too long to write out, which the program reads from its working folder. */
export interface DataFile {
  name: string;
  content: ArrayBufferView<ArrayBuffer>;
}

/** A whole program, or why there is none. */
export type Snippet = { code: string; files: DataFile[] } | { refusal: string };
