import { dotProduct, oneValue } from "../examples";
import { display, integer, math, plain, prose, real, worked } from "../prose";
import type { Lesson } from "../script";

export const rescale: Lesson = {
  id: "rescale",
  title: "Multiplier and shift",
  summary: "Back from 32 bits to 8, on a chip that has no floats.",
  write(zp) {
    const a = [12, 14, 8];
    const b = [2, 3, -1];
    const inputs = { aScale: 0.875, aZeroPoint: 10, bScale: 0.25 };
    const grids = { ...inputs, outputScale: 1, outputZeroPoint: 5 };
    const float = dotProduct(zp, a, b, grids);
    const fixed = dotProduct(zp, a, b, { ...grids, aDtype: "int8", like: "tflite-single" });
    const outputScale = 0.2;
    const large = dotProduct(zp, [100], [100], { outputScale });
    const wrapped = oneValue(zp, large.after("accumulator"), {
      scale: outputScale,
      zeroPoint: 0,
      dtype: "uint8",
    }).slip("wrap");

    const asked = { aScale: 0.5, bScale: 0.25, outputScale: 2, outputZeroPoint: 5 };
    const quizOf = (more = {}) => dotProduct(zp, [12], [8], { ...asked, ...more });
    const quiz = quizOf();
    return {
      beats: [
        {
          title: "Three scales, one multiplier",
          text: prose`The next layer wants 8-bit codes on a ruler of its own, not a 32-bit
            accumulator. Getting there is called *requantization*.

            Multiply by the input and weight scales to get a real number, and divide by the output
            scale to count steps. All three fold into one *multiplier*:
            ${display("m = s_x × s_w / s_y")} Here _m_ is ${plain(float.after("multiplier"))}.`,
          scene: float.scene("steps", { steps: ["multiplier"] }),
        },
        {
          title: "Then it is the formula you know",
          text: prose`${worked(float.step("rescale"))} steps. Round that, add the output’s zero point,
            and clamp: the code is ${integer(float.after("clamp"))}.

            PyTorch and ONNX Runtime do this one multiplication in floating point. A small
            microcontroller may have no hardware for that.`,
          scene: float.scene("steps", { steps: ["rescale", "round", "shift", "clamp"] }),
        },
        {
          title: "A fraction made of integers",
          text: prose`TFLite Micro writes _m_ as a large integer over a power of two:
            ${display("m ≈ M / 2^(31 − e)")} The *shift* _e_ = ${integer(fixed.after("exponent"))} is
            chosen so that _M_ fills 31 bits: ${integer(fixed.after("fixed_point"))}. Both are worked
            out once, before the model runs.`,
          scene: fixed.scene("rescale"),
        },
        {
          title: "Multiply, and shift right",
          text: prose`Dividing by a power of two only moves bits to the right. So the chip computes
            ${math("acc × M")} in 64 bits, adds a half for rounding, and shifts.

            The code is ${integer(fixed.after("clamp"))} again, and the layer has run from end to end
            without a single float.`,
          scene: fixed.scene("steps", { steps: ["rescale", "round"] }),
        },
        {
          title: "Clamp, never wrap",
          text: prose`This result is ${plain(large.after("round"))} steps, far beyond 8 bits. Clamping
            gives ${integer(large.after("clamp"))}, the nearest code there is.

            A bare cast in C keeps only the low bits, and gives ${plain(wrapped)}: a very
            large output turns into a modest one, and nothing warns you.`,
          scene: large.scene("steps", { steps: ["clamp"] }),
        },
      ],
      check: {
        question: prose`Requantize this accumulator. Which code does the next layer get?`,
        given: {
          Accumulator: integer(quiz.after("accumulator")),
          "Input scale": plain(asked.aScale),
          "Weight scale": plain(asked.bScale),
          "Output scale": plain(asked.outputScale),
          "Output zero point": integer(asked.outputZeroPoint),
        },
        asked: "The output code",
        answer: quiz.after("clamp"),
        mistakes: [
          {
            answer: quiz.after("round"),
            reason: prose`That is the right count of steps. The output’s zero point is still to be
              added.`,
          },
          {
            answer: quiz.after("dequantize"),
            reason: prose`That is the real value of the output. Now quantize it, with the output’s
              scale and zero point.`,
          },
          {
            answer: quizOf({ outputScale: 1 }).after("clamp"),
            reason: prose`That leaves out the output scale. Divide by it before adding the zero
              point.`,
          },
          {
            answer: quizOf({ outputScale: 1 / asked.outputScale }).after("clamp"),
            reason: prose`That multiplies by the output scale. We are on the way into codes, so
              divide by it.`,
          },
        ],
        working: prose`The multiplier is ${worked(quiz.step("multiplier"))}. Then
          ${worked(quiz.step("rescale"))}, and ${worked(quiz.step("shift"))}. The code stands for
          ${real(quiz.after("dequantize"))}.`,
        scene: quiz.scene("steps", { steps: ["multiplier", "rescale", "shift"] }),
      },
    };
  },
};
