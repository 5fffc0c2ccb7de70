import { manyValues, oneValue } from "../examples";
import { code, display, integer, plain, prose, real } from "../prose";
import type { Lesson } from "../script";

export const fake: Lesson = {
  id: "fake",
  title: "Floats that carry a scale",
  summary: "Fake quantization, and zero points that are not whole.",
  write(zp) {
    const grid = { scale: 0.5, zeroPoint: 3, dtype: "uint4" } as const;
    const list = manyValues(zp, [-0.9, 0.2, 1.8, 2.6], grid);
    const floating = oneValue(zp, 1.125, { ...grid, zeroPoint: 3.5, floatZeroPoint: true });
    const quiz = oneValue(zp, 1.3, grid);
    const [answer = 0] = zp.fakeQuantize([quiz.x], grid);
    const single = oneValue(zp, 1.8, grid);
    return {
      beats: [
        {
          title: "The ruler is a thing of its own",
          text: prose`Can a float tensor have a scale and a zero point? Not as part of itself: ask one
            for ${code("q_scale()")} in PyTorch, and you get an error.

            But the parameters are just a ruler, and you can keep one beside any tensor. Here
            _s_ = ${plain(grid.scale)} and _z_ = ${integer(grid.zeroPoint)} were not calibrated on
            these values. They were simply given.`,
          scene: list.scene("maps"),
        },
        {
          title: "There and straight back",
          text: prose`*Fake quantization* quantizes and at once dequantizes. ${real(single.x)} goes to
            the code ${integer(single.code)} and back to ${real(single.restored)}. The whole tensor
            becomes ${real(zp.fakeQuantize(list.values, grid))}: still floats, but each on a mark.

            It saves no memory. It lets a network feel the rounding while it trains, and learn to
            live with it.`,
          scene: single.scene("fake"),
        },
        {
          title: "A zero point that is a float",
          text: prose`PyTorch allows one for embedding tables, where zero is nothing special. It is
            added before rounding: ${display("q = clamp(round(x / s + z))")} With
            _z_ = ${plain(floating.zeroPoint)}, the value ${real(floating.x)} lands at
            ${plain(floating.after("shift"))}, and rounds to ${integer(floating.code)}. The ruler can
            now start anywhere, and zero is no longer exact.`,
          scene: floating.scene("picture", { step: "shift" }),
        },
      ],
      check: {
        question: prose`What comes out when ${real(quiz.x)} is fake-quantized?`,
        given: {
          "Real number": real(quiz.x),
          Scale: plain(grid.scale),
          "Zero point": integer(grid.zeroPoint),
        },
        asked: "The result",
        answer,
        mistakes: [
          {
            answer: quiz.code,
            reason: prose`That is the code, half of the trip. Fake quantization turns it back into a
              float.`,
          },
          {
            answer: quiz.x,
            reason: prose`It stays a float, but not the same one. The rounding is real.`,
          },
          {
            answer: quiz.after("round"),
            reason: prose`That is the count of steps from zero. Multiply it by the scale to get back
              to a real number.`,
          },
        ],
        working: prose`${real(quiz.x)} goes to the code ${integer(quiz.code)}, and back to
          ${real(answer)}. The zero point goes on and comes off again, so inside the range this is
          just the nearest multiple of the scale.`,
        scene: quiz.scene("picture", { step: "dequantize" }),
      },
    };
  },
};
