import type { DynamicLinear, RuleOptions } from "zeropoint";
import { withHandle } from "../../core";
import { toFloatWeight, toWeight } from "./matrices";
import type { Operation } from "./operation";
import { readFloatAnswer } from "./readLayer";
import { asTyped, type Reader, readMatrixA, readMatrixB, readWeights } from "./readOperands";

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
  const weight = { real: toFloatWeight(b.real), quantized: toWeight(b.quantized) };
  const { bias, relu, floatAnswer } = readFloatAnswer(
    read,
    { kind: "linear", weight: weight.real },
    a,
  );

  const reduceRange = read.flag("reduce_range");
  const options = { weight: weight.quantized, bias, relu, reduceRange, ...rule };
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
    example: {
      ...{ bias, relu, reduceRange, rule, saturatePairs },
      kind: "dynamic",
      input: a,
      weight: asTyped(read, weight),
      result: values,
    },
    explain: (flat, saturating) => use(saturating, (layer) => layer.explain(a, flat)),
    diagnose: (expected) => use(false, (layer) => layer.diagnose(a, expected)),
  };
}
