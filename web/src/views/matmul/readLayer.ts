/** What a static Linear and a Conv2d share: the bias, the output's grid, and running once. */

import type { FloatLayer, Layer, LinearOptions, Tensor } from "zeropoint";
import type { StaticExample } from "../../copy/example";
import { withHandle } from "../../core";
import { readDtype, readGivenParams } from "../../form/readOptions";
import { advance } from "../../work/jobs";
import type { Operation } from "./operation";
import type { Reader } from "./readOperands";

/** The operation in floating point, with its bias and ReLU. */
export function readFloatAnswer(read: Reader, layer: FloatLayer, input: Tensor) {
  const { zp } = read;
  const bias = read.list("bias");
  if (bias?.some((value) => !Number.isFinite(value))) read.refuse("bias", "A bias must be finite.");
  const relu = read.flag("relu");
  const plain = read.blame("b", () => zp.runFloat(layer, input));
  advance(0.7);
  const biased = bias ? read.blame("bias", () => zp.runFloat({ ...layer, bias }, input)) : plain;
  return { bias, relu, floatAnswer: relu ? zp.runFloat({ kind: "relu" }, biased) : biased };
}

type StaticLayer = ReturnType<typeof readFloatAnswer> & Omit<StaticExample, "output" | "result">;

export function readStaticLayer(
  read: Reader,
  layer: StaticLayer,
): Pick<Operation, "output" | "example" | "explain" | "diagnose"> {
  const { zp } = read;
  const { kind, bias, relu, rule, geometry } = layer;
  const input = layer.input.quantized;
  const output = readOutputParams(read, layer);
  const options = {
    weight: layer.weight.quantized,
    input,
    output,
    bias,
    relu,
    ...geometry,
    ...rule,
  };
  const use = <Result>(more: Partial<LinearOptions>, action: (handle: Layer) => Result) =>
    withHandle(zp[kind]({ ...options, ...more }), action);

  // Each option is added in turn, so that a refusal is shown beside the one that caused it.
  const run = (more: Partial<LinearOptions>) => use(more, (handle) => handle.run(input));
  let tensor = read.blame("like", () => run({ bias: undefined }));
  if (bias) tensor = read.blame("bias", () => run({}));
  if (layer.saturatePairs)
    tensor = read.blame("saturate_pairs", () => run({ saturatePairs: true }));

  return {
    output: { kind: "codes", tensor, values: tensor.codes, restored: zp.dequantize(tensor, rule) },
    example: { ...layer, output, result: tensor.codes },
    explain: (flat, saturatePairs) =>
      use({ saturatePairs }, (handle) => handle.explain(input, flat)),
    diagnose: (expected, flat) =>
      use({}, (handle) =>
        handle.diagnose(input, expected, expected.values.length === 1 ? flat : undefined),
      ),
  };
}

/** Without a given scale, the output's grid is calibrated on the float answer. */
function readOutputParams(read: Reader, { input, floatAnswer, rule }: StaticLayer) {
  const dtype = read.isBlank("output_dtype")
    ? input.quantized.dtype
    : readDtype(read, "output_dtype");
  const names = { scale: "output_scale", zeroPoint: "output_zero_point" } as const;
  return (
    readGivenParams(read, names, { dtype }) ??
    read.blame("output_scale", () => read.zp.calibrate(floatAnswer, { dtype, ...rule }))
  );
}
