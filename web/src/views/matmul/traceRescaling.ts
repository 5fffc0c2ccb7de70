import type { Step, Zeropoint } from "zeropoint";
import type { StaticExample } from "../../copy/example";

/** The ways of rescaling that are set side by side. */
const WAYS = [
  { like: "pytorch", title: "One float32 multiply" },
  { like: "tflite", title: "Integers, rounded twice" },
  { like: "tflite-single", title: "Integers, rounded once" },
];

/** One accumulator's way to its code with an integer multiplier, whatever the view's own rule. */
export interface Rescaling {
  steps: Step[];
  ways: { like: string; title: string; scaled: Step["result"]; code: number }[];
}

export function traceRescaling(
  zp: Zeropoint,
  { input, weight, output, bias, relu }: StaticExample,
  ownSteps: Step[],
  channel: number,
): Rescaling {
  const { scale, axis } = weight.quantized;
  const accumulator = requireStep(ownSteps, "accumulator").result.value;
  const explain = (like: string) =>
    zp.explainRequantize([accumulator], 0, {
      ...{ output, relu, like },
      inputScale: Number(input.quantized.scale),
      weightScale: typeof scale === "number" ? scale : scale[channel],
      perChannel: axis !== null,
      bias: bias?.slice(channel, channel + 1),
    });
  return {
    steps: findStep(ownSteps, "fixed_point") ? ownSteps : explain("tflite"),
    ways: WAYS.map((way) => {
      const steps = explain(way.like);
      const scaled = requireStep(steps, "rescale").result;
      return { ...way, scaled, code: requireStep(steps, "clamp").result.value };
    }),
  };
}

export function findStep(steps: readonly Step[], id: string): Step | undefined {
  return steps.find((step) => step.id === id);
}

export function requireStep(steps: readonly Step[], id: string): Step {
  const step = findStep(steps, id);
  if (!step) throw new Error(`The core returned no “${id}” step.`);
  return step;
}
