import { manyValues } from "../examples";
import { integer, plain, prose, real, roughly, worked } from "../prose";
import type { Lesson } from "../script";

const DATA = [
  [0.35, -1, 0.85, 1.4],
  [2, 0, -0.45, 0.65],
];

export const calibration: Lesson = {
  id: "calibration",
  title: "Choosing the scale and zero point",
  summary: "Stretch the ruler from the least value to the greatest.",
  write(zp) {
    const dtype = "uint4";
    const data = manyValues(zp, DATA, { dtype });
    const steps = data.calibration();
    const positive = manyValues(zp, [2.2, 2.45, 2.75, 3], { dtype });
    const symmetric = manyValues(zp, DATA, { dtype: "int4", symmetric: true });
    const quiz = manyValues(zp, [-2, 0.7, 3.1, 5.5], { dtype });
    const solution = quiz.calibration();
    return {
      beats: [
        {
          title: "One ruler for many numbers",
          text: prose`A scale for every number would save nothing. A whole tensor shares one scale
            and one zero point, and choosing them is called *calibration*.

            The simplest way looks only at the extremes. These values run from
            ${real(steps.after("min"))} to ${real(steps.after("max"))}, so the ruler should too.`,
          scene: data.scene("maps"),
        },
        {
          title: "The scale spans the range",
          text: prose`Share the length of the range among the steps between the first code and the
            last: ${worked(steps.step("scale"))}.

            Any finer, and the ruler would not reach both ends. Any coarser, and codes would go to
            waste.`,
          scene: data.scene("calibration", { steps: ["scale"] }),
        },
        {
          title: "The zero point follows",
          text: prose`The first code belongs at the low end, ${real(steps.after("low"))}. From there,
            zero is ${plain(data.zeroPoint)} steps up, so _z_ = ${integer(data.zeroPoint)}.

            When that count is not whole, it is rounded. The ruler shifts a little, and zero stays
            exact.`,
          scene: data.scene("calibration", { steps: ["zero_point"] }),
        },
        {
          title: "Zero is always on the ruler",
          text: prose`These values start at ${real(positive.calibration().after("min"))}, yet the
            ruler starts at ${real(positive.calibration().after("low"))}. The range is always widened
            to hold zero, since zero must have a code.

            The price is plain to see: no value here uses a code below
            ${integer(Math.min(...positive.codes))}.`,
          scene: positive.scene("calibration", { steps: ["low"] }),
        },
        {
          title: "Or centre it on zero",
          text: prose`A network’s learned numbers, its *weights*, lie about evenly on both sides of
            zero. They usually get signed codes and a *symmetric* range, with
            _z_ = ${integer(symmetric.zeroPoint)}, which makes multiplying cheaper.

            On our lopsided data that wastes codes, and the scale grows from ${plain(data.scale)} to
            about ${roughly(symmetric.scale)}.`,
          scene: symmetric.scene("calibration", { steps: ["scale"] }),
        },
      ],
      check: {
        question: prose`Calibrate this tensor from its least value to its greatest. Find the scale
          first. What is the zero point?`,
        given: {
          Values: real(quiz.values),
          Codes: [integer(quiz.tensor.quantMin), " to ", integer(quiz.tensor.quantMax)],
        },
        asked: "The zero point",
        answer: quiz.zeroPoint,
        mistakes: [
          {
            answer: quiz.scale,
            reason: prose`That is the scale, and it is right. Now count the steps from the low end up
              to zero.`,
          },
          {
            answer: -quiz.zeroPoint,
            reason: prose`That is where the low end lies, seen from zero. The zero point is where
              zero lies, seen from the low end.`,
          },
          {
            answer: -solution.after("low"),
            reason: prose`That is the real distance from the low end to zero. The zero point is a
              code, so measure that distance in steps.`,
          },
          {
            answer: quiz.tensor.quantMin,
            reason: prose`With zero at the first code, ${real(solution.after("min"))} would have no
              code at all.`,
          },
          {
            answer: manyValues(zp, quiz.values, { dtype, symmetric: true }).zeroPoint,
            reason: prose`The middle code suits a symmetric range. This one reaches further above
              zero than below it.`,
          },
        ],
        working: prose`The scale is ${worked(solution.step("scale"))}. From
          ${real(solution.after("low"))} up to zero is then ${integer(quiz.zeroPoint)} steps.`,
        scene: quiz.scene("calibration", { steps: ["scale", "zero_point"] }),
      },
    };
  },
};
