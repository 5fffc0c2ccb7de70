import { dotProduct, oneValue } from "../examples";
import { integer, math, plain, prose, real, worked } from "../prose";
import type { Lesson } from "../script";

export const frameworks: Lesson = {
  id: "frameworks",
  title: "Why two frameworks disagree",
  summary: "Reciprocals, ties and double rounding: three ways to be one off.",
  write(zp) {
    const under = (like: string, x: number, scale: number, zeroPoint = 0) =>
      oneValue(zp, x, { scale, zeroPoint, dtype: "uint8", like });
    const pytorch = under("pytorch", 2.25, 0.3);
    const onnx = under("onnxruntime", pytorch.x, pytorch.scale);
    const even = under("pytorch", 2.5, 1);
    const away = under("tflite", even.x, even.scale);
    const layer = { aDtype: "int8", outputScale: 4 } as const;
    const twice = dotProduct(zp, [5], [1], { ...layer, like: "tflite" });
    const once = dotProduct(zp, [5], [1], { ...layer, like: "tflite-single" });
    const quiz = under("pytorch", 3.25, 0.5, 10);
    const other = under("tflite", quiz.x, quiz.scale, quiz.zeroPoint);
    return {
      beats: [
        {
          title: "Divide, or multiply by the reciprocal",
          text: prose`On paper, ${math("x / s")} and ${math("x × (1 / s)")} are equal. In floats, each
            operation rounds, and ${plain(pytorch.scale)} is not even stored exactly.

            For ${real(pytorch.x)}, PyTorch multiplies and gets ${real(pytorch.after("scale"))}. ONNX
            Runtime divides and gets ${real(onnx.after("scale"))}. That hair’s breadth decides between
            the codes ${integer(pytorch.code)} and ${integer(onnx.code)}.`,
          scene: pytorch.scene("frameworks"),
        },
        {
          title: "Which way does a tie go?",
          text: prose`${real(even.x)} steps is exactly halfway between two marks: a *tie*.

            PyTorch and ONNX Runtime take the even neighbour, ${integer(even.code)}, so that ties go
            up as often as down. TFLite Micro goes away from zero, as you learned at school, and
            takes ${integer(away.code)}. LiteRT’s default, XNNPACK, sides with PyTorch.`,
          scene: even.scene("frameworks"),
        },
        {
          title: "Round once, or twice",
          text: prose`This output is ${real(once.after("rescale"))} steps, which rounds to
            ${integer(once.after("clamp"))}.

            But TFLite Micro’s kernels round after the multiplier, and again after the shift. The
            first rounding gives ${plain(twice.after("high_product"))}, the shift makes that
            ${real(twice.after("rescale"))}, and the second rounding gives
            ${integer(twice.after("clamp"))}.`,
          scene: twice.scene("steps", { steps: ["high_product", "rescale", "round"] }),
        },
        {
          title: "Find the rule behind a number",
          text: prose`None of these is a bug, and each moves a code by only one. They matter when you
            port a model and want the same bits.

            Say that your own code gave ${integer(once.after("clamp"))} here. Type in what you got,
            and every framework’s rule is tried against it.`,
          scene: twice.scene("diagnosis", { got: once.after("clamp") }),
        },
      ],
      check: {
        question: prose`TFLite Micro stores ${integer(other.code)} for this value. Which code does PyTorch
          store?`,
        given: {
          "Real number": real(quiz.x),
          Scale: plain(quiz.scale),
          "Zero point": integer(quiz.zeroPoint),
        },
        asked: "PyTorch’s code",
        answer: quiz.code,
        mistakes: [
          {
            answer: other.code,
            reason: prose`That sends the tie away from zero, as TFLite Micro does. PyTorch takes the even
              neighbour.`,
          },
          ...quiz.mistakes,
        ],
        working: prose`${real(quiz.after("scale"))} steps is a tie. PyTorch takes the even
          ${plain(quiz.after("round"))}, and then ${worked(quiz.step("shift"))}.`,
        scene: quiz.scene("frameworks"),
      },
    };
  },
};
