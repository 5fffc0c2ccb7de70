import { manyValues } from "../examples";
import { integer, prose, real, roughly } from "../prose";
import type { Lesson } from "../script";

const QUIET = [0.02, 0.04, -0.03, 0.01];
const WEIGHTS = [QUIET, [-0.42, 0.31, 0.56, -0.18], [1.35, -2.1, 0.84, 9.2]];

export const channels: Lesson = {
  id: "channels",
  title: "Per tensor, or per channel",
  summary: "Give each row of weights a ruler of its own.",
  write(zp) {
    const options = { dtype: "int8", symmetric: true } as const;
    const shared = manyValues(zp, WEIGHTS, options);
    const apart = manyValues(zp, WEIGHTS, { ...options, axis: 0 });
    const width = QUIET.length;

    const followed = 0.2;
    const small = [0, followed, 0.3];
    const large = [0, 6, 15];
    const cell = small.indexOf(followed);
    const quiz = manyValues(zp, [small, large], { dtype: "uint4", axis: 0 });
    const together = manyValues(zp, [small, large], { dtype: "uint4" });
    const answer = quiz.codes[cell] ?? 0;
    return {
      beats: [
        {
          title: "Rows of different sizes",
          text: prose`In a layer’s weights, each row makes one output, and is called a *channel*.
            Training often leaves some rows far smaller than others.

            With one scale *per tensor*, the largest row sets the step, about
            ${roughly(shared.scale)}. Even with 8 bits, the first row is left with the codes
            ${integer(shared.codes.slice(0, width))}.`,
          scene: shared.scene("maps"),
        },
        {
          title: "A ruler for each row",
          text: prose`Calibrate *per channel*, and each row gets a scale that fits it. The first
            row’s step shrinks to about ${roughly(apart.scale)}, and its codes become
            ${integer(apart.codes.slice(0, width))}.

            The same code now means different things in different rows. Pick a cell to see which
            scale it uses.`,
          scene: apart.scene("maps"),
        },
        {
          title: "Side by side",
          text: prose`The first row’s largest error falls from about
            ${roughly(shared.worstError(0, width), "error")} to about
            ${roughly(apart.worstError(0, width), "error")}. The last row gains nothing: the shared
            ruler was already its own.

            It costs one scale per row, and almost no time, since each output is rescaled anyway.
            It is the usual choice for weights.`,
          scene: apart.scene("granularity"),
        },
      ],
      check: {
        question: prose`Calibrate each row by itself, from its least value to its greatest. Which
          code does ${real(followed)} get?`,
        given: {
          "First row": real(small),
          "Second row": real(large),
          Codes: [integer(quiz.tensor.quantMin), " to ", integer(quiz.tensor.quantMax)],
        },
        asked: "The code",
        answer,
        mistakes: [
          {
            answer: together.codes[cell] ?? 0,
            reason: prose`That is its code with one scale for the whole tensor. Per channel, the
              second row has no say in the first row’s scale.`,
          },
          {
            answer: quiz.scale,
            reason: prose`That is the first row’s scale. Now count how many such steps make
              ${real(followed)}.`,
          },
          {
            answer: quiz.tensor.quantMax,
            reason: prose`The last code goes to the greatest value of the row.`,
          },
        ],
        working: prose`The first row’s scale is about ${roughly(quiz.scale)}, so ${real(followed)}
          is ${integer(answer)} steps up. On a shared ruler, the whole row would have been
          ${integer(together.codes.slice(0, small.length))}.`,
        scene: quiz.scene("maps", { cell }),
      },
    };
  },
};
