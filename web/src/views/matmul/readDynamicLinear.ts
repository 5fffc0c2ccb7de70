import type { DynamicLinear, RuleOptions } from "zeropoint";
import { withHandle } from "../../core";
import { rowAndColumn, toFloatWeight, toWeight } from "./matrices";
import type { Operation } from "./operation";
import { readFloatAnswer } from "./readLayer";
import { type Reader, readMatrixA, readMatrixB, readWeights } from "./readOperands";

/** Floats in and floats out: the layer quantizes A itself, each time it runs. */
export function readDynamicLinear(
  read: Reader,
  rule: RuleOptions,
  saturatePairs: boolean,
): Operation {
  const { zp } = read;
  const a = readMatrixA(read);
  read.blame("a", () => zp.dynamicQuantize(a));
  const b = readWeights(read, readMatrixB(read, a), 1, rule);
  const { bias, relu, floatAnswer } = readFloatAnswer(
    read,
    { kind: "linear", weight: toFloatWeight(b.real) },
    a,
  );

  const options = {
    weight: toWeight(b.quantized),
    bias,
    relu,
    reduceRange: read.flag("reduce_range"),
    ...rule,
  };
  const use = <Result>(saturating: boolean, action: (layer: DynamicLinear) => Result) =>
    withHandle(zp.dynamicLinear({ ...options, saturatePairs: saturating }), action);
  const run = (saturating: boolean) => use(saturating, (layer) => layer.run(a).values);
  let values = read.blame("like", () => run(false));
  if (saturatePairs) values = read.blame("saturate_pairs", () => run(true));

  return {
    names: { a: "A", b: "B", sign: "×" },
    a: { real: a },
    ...{ b, rule, saturatePairs, floatAnswer },
    output: { kind: "floats", values, restored: values },
    footprints: rowAndColumn(b.real.shape),
    explain: (flat, saturating) => use(saturating, (layer) => layer.explain(a, flat)),
    diagnose: (expected) => use(false, (layer) => layer.diagnose(a, expected)),
  };
}
