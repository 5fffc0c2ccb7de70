import type { ConvGeometry, RuleOptions } from "zeropoint";
import type { Operation } from "./operation";
import { readFloatAnswer, readStaticLayer } from "./readLayer";
import { asTyped, type Reader, readInput, readWeights, withRank } from "./readOperands";

/** A Conv2d of [batch, channels, height, width] with [out, channels / groups, height, width]. */
export function readConvolution(
  read: Reader,
  rule: RuleOptions,
  saturatePairs: boolean,
): Operation {
  const a = readInput(read, withRank(read.tensor("a"), 4), rule);
  const b = readWeights(read, withRank(read.tensor("b"), 4), 0, rule);
  const geometry = readGeometry(read);
  const floats = readFloatAnswer(read, { kind: "conv2d", weight: b.real, ...geometry }, a.real);
  const { floatAnswer } = floats;

  return {
    names: { a: "Input", b: "Weight", sign: "∗" },
    ...{ a, b, rule, saturatePairs, floatAnswer },
    ...readStaticLayer(read, {
      ...floats,
      ...{ rule, saturatePairs, geometry },
      kind: "conv2d",
      input: asTyped(read, a),
      weight: asTyped(read, b),
    }),
  };
}

function readGeometry(read: Reader): ConvGeometry {
  const geometry = {
    stride: read.oneOrMany("stride"),
    padding: read.oneOrMany("padding"),
    dilation: read.oneOrMany("dilation"),
    groups: read.optionalNumber("groups"),
  };
  // A one-pixel image suits any valid value, so a refusal here is the value's own fault.
  const pixel = withRank({ shape: [], values: [0] }, 4);
  for (const name of ["stride", "padding", "dilation"] as const) {
    read.blame(name, () =>
      read.zp.runFloat({ kind: "conv2d", weight: pixel, [name]: geometry[name] }, pixel),
    );
  }
  return geometry;
}
