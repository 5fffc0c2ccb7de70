import type { RuleOptions, Tensor } from "zeropoint";
import { indexOf } from "../../drawing/shape";
import { advance } from "../../work/jobs";
import { columnOf, rowOf, toFloatWeight, toWeight } from "./matrices";
import type { Operation } from "./operation";
import { readFloatAnswer, readStaticLayer } from "./readLayer";
import {
  asTyped,
  type Reader,
  readInput,
  readMatrixA,
  readMatrixB,
  readWeights,
} from "./readOperands";

/** A × B: a static Linear, or for bare codes the plain integer product. */
export function readProduct(read: Reader, rule: RuleOptions, saturatePairs: boolean): Operation {
  const { zp } = read;
  const a = readInput(read, readMatrixA(read), rule);
  const b = readWeights(read, readMatrixB(read, a.real), 1, rule);
  const exactSums = read.blame("b", () => zp.matmul(a.quantized, b.quantized));
  advance(0.3);
  const weight = { real: toFloatWeight(b.real), quantized: toWeight(b.quantized) };
  const floats = readFloatAnswer(read, { kind: "linear", weight: weight.real }, a.real);

  function diagnoseAccumulators(expected: Tensor, flat: number) {
    if (expected.values.length !== 1) return zp.diagnoseMatmul(a.quantized, b.quantized, expected);
    const [row = 0, column = 0] = indexOf(floats.floatAnswer.shape, flat);
    return zp.diagnoseMatmul(rowOf(a.quantized, row), columnOf(b.quantized, column), expected);
  }

  const common = {
    names: { a: "A", b: "B", sign: "×" },
    ...{ a, b, rule, saturatePairs },
    floatAnswer: floats.floatAnswer,
  };

  const rescaled =
    read.text("inputs") === "real" ||
    floats.relu ||
    !(["bias", "output_scale", "output_zero_point"] as const).every((name) => read.isBlank(name));
  if (rescaled) {
    return {
      ...common,
      ...readStaticLayer(read, {
        ...{ ...floats, rule, saturatePairs },
        kind: "linear",
        input: asTyped(read, a),
        weight: asTyped(read, weight),
        geometry: {},
      }),
      diagnoseAccumulators,
    };
  }

  const values = saturatePairs
    ? read.blame("saturate_pairs", () => zp.matmul(a.quantized, b.quantized, { saturatePairs }))
    : exactSums;
  return {
    ...common,
    output: { kind: "accumulators", values },
    example: {
      kind: "product",
      input: asTyped(read, a),
      weight: asTyped(read, b),
      rule,
      saturatePairs,
      result: values,
    },
    explain: (flat, saturating) =>
      zp.explainMatmul(a.quantized, b.quantized, flat, { saturatePairs: saturating }),
    diagnose: diagnoseAccumulators,
  };
}
