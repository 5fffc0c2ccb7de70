/** From sums to output codes in plain torch operations, following the core's own steps. */

import type { Step, Zeropoint } from "zeropoint";
import { ruleNamed, withHandle } from "../../core";
import { sequence, sizeOf } from "../../drawing/shape";
import type { StaticExample } from "../example";
import type { ElementType, Listing } from "../Listing";
import { NoPyTorch, vectorOf } from "./python";
import { roundAway } from "./quantize";

/** Each output channel is traced once, and each trace copies the input. */
const MOST_VALUES_TRACED = 2 ** 26;

/** Defines `y` from `acc`. */
export function writeRescaling(listing: Listing, example: StaticExample) {
  const channels = traceChannels(listing.zp, example);
  const has = (id: string) => channels[0]?.some((step) => step.id === id);
  const step = (id: string) => channels[0]?.find((candidate) => candidate.id === id);
  /** Defines one number of a step as a tensor, with an element for each channel that needs one. */
  function define(name: string, id: string, type: ElementType, operand?: number) {
    const values = channels.map((steps) => {
      const own = steps.find((candidate) => candidate.id === id);
      return (operand === undefined ? own?.result : own?.operands[operand])?.value ?? 0;
    });
    const distinct = new Set(values).size > 1 ? values : values.slice(0, 1);
    listing.add(`${name} = ${vectorOf(listing, name, distinct, type)}`);
  }

  const { output, relu, rule } = example;
  const zeroPoint = Number(output.zeroPoint);
  const plusZeroPoint = zeroPoint < 0 ? `- ${-zeroPoint}` : `+ ${zeroPoint}`;
  listing.add("");
  if (has("bias_code")) {
    listing.add("# The bias, as int32 in the accumulator's units.");
    define("bias", "bias_code", "int32");
    listing.add("acc = acc + bias");
  } else if (has("bias")) {
    define("bias", "bias", "float32", 1);
  }

  let rounded: string;
  if (has("fixed_point")) {
    listing.add("# The ratio of the scales is multiplier * 2**(shift - 31).");
    define("multiplier", "fixed_point", "int32");
    define("shift", "exponent", "int32");
    const twice = channels.some((steps) => steps.some(({ id }) => id === "high_product"));
    const { rescaling } = ruleNamed(listing.zp, rule.like).layer;
    writeFixedPoint(listing, channels, twice, rescaling === "fixed_twice_up");
    rounded = `v ${plusZeroPoint}`;
  } else if (has("real")) {
    const apart = step("real")?.operands.length === 3;
    listing.add("# By way of the real sum.");
    if (apart) define("input_scale", "real", "float32", 2);
    define("m", "real", "float32", 1);
    define("inverse_output_scale", "rescale", "float32", 1);
    listing.add(
      `v = acc.float()${apart ? " * input_scale" : ""} * m${has("bias") ? " + bias" : ""}`,
    );
    rounded = `torch.round(v * inverse_output_scale ${plusZeroPoint})`;
  } else {
    const wide = step("multiplier")?.result.precision === "float64";
    listing.add("# m is input scale * weight scale / output scale.");
    define("m", "multiplier", wide ? "float64" : "float32");
    let sum = wide ? "acc" : "acc.float()";
    if (has("bias") && !has("bias_code")) {
      define("input_scale", "bias", "float32", 2);
      define("weight_scale", "bias", "float32", 3);
      sum = writeRealBias(listing, example);
    }
    listing.add(`v = ${sum} * m`);
    rounded = `${wide ? roundAway("v") : "torch.round(v)"} ${plusZeroPoint}`;
  }
  const lowest = relu ? zeroPoint : output.clampMin;
  listing.add(`y = torch.clamp(${rounded}, ${lowest}, ${output.clampMax}).long()`);
}

/** Returns the biased sum. */
function writeRealBias(listing: Listing, { weight, rule }: StaticExample): string {
  const unit = "(input_scale * weight_scale)";
  if (weight.quantized.axis !== null) return `(acc.float() + bias / ${unit})`;
  if (rule.unfused) return `(acc.float() + bias * (1 / ${unit}))`;
  listing.add(
    "# Doubles stand in for a fused multiply-add, which rounds once.",
    `biased = acc.float() + bias.double() * (1 / ${unit})`,
  );
  return "biased.float()";
}

function writeFixedPoint(listing: Listing, channels: Step[][], twice: boolean, tiesUp: boolean) {
  const shifts = channels.map(
    (steps) => steps.find(({ id }) => id === "exponent")?.result.value ?? 0,
  );
  const grows = shifts.some((shift) => shift > 0);
  listing.add("right = (-shift.long()).clamp(min=0)");
  if (grows) {
    listing.add(
      "left = shift.long().clamp(min=0)",
      "limit = torch.where(left > 0, 2 ** (30 - left), 2**31)  # saturates what would overflow",
      "acc = acc.clamp(-limit, limit) << left",
    );
  }
  if (!twice) {
    listing.add("v = (acc * multiplier + 2 ** (30 + right)) >> (31 + right)  # rounds once");
    return;
  }
  listing.add(
    "high = (acc * multiplier + 2**30) >> 31  # the first rounding",
    tiesUp
      ? "v = (high + 2**right // 2) >> right  # the second, ties up"
      : "v = high.sign() * ((high.abs() + 2**right // 2) >> right)  # the second, ties away",
  );
}

/** The steps of each output channel's first element. */
function traceChannels(zp: Zeropoint, example: StaticExample): Step[][] {
  const { kind, output, bias, relu, geometry, rule } = example;
  const input = example.input.quantized;
  const weight = example.weight.quantized;
  const channels = weight.shape[0] ?? 0;
  const count = bias || weight.axis !== null ? channels : 1;
  if (count * (input.codes.length + 64 * sizeOf(weight.shape.slice(1))) > MOST_VALUES_TRACED) {
    throw new NoPyTorch("This layer is too large to write out each channel's constants.");
  }
  const plane = kind === "conv2d" ? example.result.length / channels / (input.shape[0] ?? 1) : 1;
  return withHandle(
    zp[kind]({ weight, input, output, bias, relu, ...geometry, ...rule }),
    (layer) => sequence(0, count).map((channel) => layer.explain(input, channel * plane).steps),
  );
}
