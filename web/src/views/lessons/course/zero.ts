import type { Zeropoint } from "zeropoint";
import { oneValue, realOf, toFields } from "../examples";
import { error, integer, plain, prose, real, roughly } from "../prose";
import type { Lesson, Scene } from "../script";

const IMAGE = [
  [1, 2],
  [0.5, 1.5],
];
const FILTER = [
  [1, 1, 1],
  [1, 1, 1],
  [1, 1, 1],
];

/** A filter that hangs over the corner of a small image. */
function paddedCorner(zp: Zeropoint, scale: number, zeroPoint: number) {
  const grid = { scale, zeroPoint, dtype: "uint8" } as const;
  const fields = toFields({
    ...{ op: "conv2d", a: IMAGE, b: FILTER, padding: 1 },
    ...{ aScale: scale, aZeroPoint: zeroPoint, bScale: 1, outputScale: scale },
  });
  const scene = (part: string): Scene => ({ view: "matmul", fields, part });
  return { ...oneValue(zp, 0, grid), scene, codeZeroMeans: realOf(zp, 0, grid) };
}

export const zero: Lesson = {
  id: "zero",
  title: "Why zero must be exact",
  summary: "The one number that may not be rounded, and what padding is made of.",
  write(zp) {
    const ruler = { scale: 0.5, zeroPoint: 6, dtype: "uint4" } as const;
    const exact = oneValue(zp, 0, ruler);
    const missed = oneValue(zp, 0, { ...ruler, zeroPoint: 5.75, floatZeroPoint: true });
    const count = 1000;
    const [drift = 0] = zp.runFloat({ kind: "linear", weight: [Array<number>(count).fill(1)] }, [
      Array<number>(count).fill(missed.restored),
    ]).values;
    const corner = paddedCorner(zp, ruler.scale, ruler.zeroPoint);
    const quiz = paddedCorner(zp, 0.25, 40);
    return {
      beats: [
        {
          title: "Zero is everywhere",
          text: prose`No number is as common in a network as zero. The ReLU function turns every
            negative result into zero, and images are padded with a border of zeros.

            Because _z_ is a whole number, zero sits right on a mark. It is stored as
            ${integer(exact.code)} and comes back as ${real(exact.restored)}, whatever the scale.
            Change _s_ and see.`,
          scene: exact.scene("picture", { step: "error" }),
        },
        {
          title: "Suppose that it missed",
          text: prose`Let the ruler slide freely, to _z_ = ${plain(missed.zeroPoint)}. Now zero falls
            between two marks, and comes back as ${error(missed.restored)}.

            Ordinary errors go up as often as down, and mostly cancel in a sum. This one is the same
            every time. Add up ${plain(count)} such zeros, and you get ${roughly(drift, "error")} out
            of nothing.`,
          scene: missed.scene("picture", { step: "error" }),
        },
        {
          title: "Over the edge",
          text: prose`A convolution slides a small filter over an image. At a corner, the filter
            hangs over the edge and reads padding, which must mean real zero.

            This filter just adds up what it covers: the whole little image, and some padding. Since
            zero is exact, the padding adds nothing, and the integers give the float answer.`,
          scene: corner.scene("operands"),
        },
        {
          title: "Pad with the zero point",
          text: prose`Here are the codes that the filter read. Every input of ${integer(corner.code)} is
            padding: to write a real zero, you write the zero point.

            Padding with code 0 is a classic bug. It would frame the image in
            ${error(corner.codeZeroMeans)}.`,
          scene: corner.scene("terms"),
        },
      ],
      check: {
        question: prose`You are writing a convolution for this quantized image. Which code do you
          fill its border with?`,
        given: {
          Scale: plain(quiz.scale),
          "Zero point": integer(quiz.zeroPoint),
          Codes: [integer(quiz.clampMin), " to ", integer(quiz.clampMax)],
        },
        asked: "The padding code",
        answer: quiz.code,
        mistakes: [
          {
            answer: quiz.clampMin,
            reason: prose`That is the classic bug. On this ruler, code 0 stands for
              ${error(quiz.codeZeroMeans)}.`,
          },
          {
            answer: quiz.codeZeroMeans,
            reason: prose`That is the real number that code 0 stands for. We need the reverse: the
              code that stands for real 0.`,
          },
          ...quiz.mistakes,
        ],
        working: prose`The border is real zero, and real zero is stored as the zero point,
          ${integer(quiz.code)}. That is all a zero point is: the code that means zero, exactly.`,
        scene: quiz.scene("terms"),
      },
    };
  },
};
