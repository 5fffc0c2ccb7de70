import { manyValues } from "../examples";
import { integer, plain, prose, real, roughly } from "../prose";
import type { Lesson } from "../script";

const ORDINARY = [
  [0.12, 0.83, 0.31, 1.24],
  [0, 0.62, 0.94, 0.18],
  [1.5, 0.43, 0.71, 1.08],
  [0.06, 1.32, 0.52, 0.27],
  [0.22, 0.77, 1.02, 0.38],
];

export const outlier: Lesson = {
  id: "outlier",
  title: "What one outlier does",
  summary: "A single large value makes the steps coarse for all.",
  write(zp) {
    const dtype = "uint4";
    const endingIn = (last: number) => [...ORDINARY, [0.14, 0.57, 1.41, last]];
    const large = 12;
    const calm = manyValues(zp, endingIn(0.9), { dtype });
    const spoiled = manyValues(zp, endingIn(large), { dtype });
    const percentile = 95;
    const clipped = manyValues(zp, endingIn(large), { dtype, method: "percentile", percentile });
    const last = calm.values.length - 1;
    const codesUsed = ({ codes }: typeof calm) => new Set(codes.slice(0, last)).size;

    const followed = 1.2;
    const before = manyValues(zp, [0, 0.4, followed, 1.5], { dtype });
    const quiz = manyValues(zp, [...before.values, 15], { dtype });
    const cell = quiz.values.indexOf(followed);
    const answer = quiz.codes[cell] ?? 0;
    return {
      beats: [
        {
          title: "A well-behaved tensor",
          text: prose`These values are all of a size. Calibration gives them a scale of
            ${plain(calm.scale)}, and they spread over ${plain(codesUsed(calm))} different codes.

            No error is larger than about ${roughly(calm.worstError(), "error")}. Keep an eye on the
            last cell.`,
          scene: calm.scene("maps", { cell: last }),
        },
        {
          title: "Change one value",
          text: prose`The last value is now ${real(large)}, an *outlier*. The ruler stretches to
            reach it, and the scale becomes ${plain(spoiled.scale)}.

            The outlier itself is stored well. The others pay: they are squeezed into
            ${plain(codesUsed(spoiled))} codes, with errors up to about
            ${roughly(spoiled.worstError(0, last), "error")}.`,
          scene: spoiled.scene("maps", { cell: last }),
        },
        {
          title: "A ruler that measures nothing",
          text: prose`Nearly all the marks now fall in the empty stretch between the crowd and the
            outlier. Drag the outlier back towards the others, and watch the marks return.

            Large language models have a few such values in many layers, which is much of what makes
            them hard to quantize.`,
          scene: spoiled.scene("outlier", { cell: last }),
        },
        {
          title: "Let the outlier go",
          text: prose`End the ruler at the ${plain(percentile)}th *percentile*, above which only a few
            values lie, and the crowd’s largest error falls back to about
            ${roughly(clipped.worstError(0, last), "error")}.

            Now the outlier pays. It is clamped, and comes back as about
            ${roughly(clipped.restored[last] ?? 0, "real")}. Whether that is a good bargain depends
            on how much the network needs it, so measure the accuracy both ways.`,
          scene: clipped.scene("maps", { cell: last }),
        },
      ],
      check: {
        question: prose`Without the last of these values, ${real(followed)} gets the code
          ${integer(before.codes[cell] ?? 0)}. Calibrate on all of them, from least to greatest.
          Which code does it get now?`,
        given: {
          Values: real(quiz.values),
          Codes: [integer(quiz.tensor.quantMin), " to ", integer(quiz.tensor.quantMax)],
        },
        asked: "The code",
        answer,
        mistakes: [
          {
            answer: before.codes[cell] ?? 0,
            reason: prose`The value is the same, but its ruler is not. The outlier changes the scale
              for the whole tensor.`,
          },
          { answer: followed, reason: prose`That is the right count of steps. Now round it.` },
          {
            answer: quiz.zeroPoint,
            reason: prose`It does shrink, but not that far. Only values within half a step of zero
              vanish.`,
          },
        ],
        working: prose`The scale grows from ${plain(before.scale)} to ${plain(quiz.scale)}, so
          ${real(followed)} gets the code ${integer(answer)}, and comes back as
          ${real(quiz.restored[cell] ?? 0)}.`,
        scene: quiz.scene("maps", { cell }),
      },
    };
  },
};
