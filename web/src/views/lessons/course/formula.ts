import { manyValues, oneValue } from "../examples";
import { integer, math, plain, prose, real, worked } from "../prose";
import type { Lesson } from "../script";

export const formula: Lesson = {
  id: "formula",
  title: "Divide or multiply? Add or subtract?",
  summary: "Why it is x / s + z, and how the wrong formulas slip past a test.",
  write(zp) {
    const grid = { scale: 0.5, zeroPoint: 1, dtype: "int8" } as const;
    const list = manyValues(zp, [4, 6, 8], grid);
    const first = oneValue(zp, 4, grid);
    const lucky = oneValue(zp, 4, { ...grid, scale: 1, zeroPoint: 0 });
    const quiz = oneValue(zp, 3, { ...grid, scale: 0.25, zeroPoint: 5 });
    const slipped = (id: string) => list.values.map((x) => oneValue(zp, x, grid).slip(id));
    return {
      beats: [
        {
          title: "Three formulas, one right",
          text: prose`Sooner or later everyone wonders: was it ${math("x × s + z")},
            ${math("x / s − z")} or ${math("x / s + z")}?

            Try it. With _s_ = ${plain(grid.scale)} and _z_ = ${integer(grid.zeroPoint)}, the tensor
            ${real(list.values)} is stored as ${integer(list.codes)}. Only the last formula gives
            that.`,
          scene: list.scene("maps"),
        },
        {
          title: "The units tell you",
          text: prose`The scale is the length of one step. To learn how many steps fit into
            ${real(first.x)}, you divide, and get ${plain(first.after("scale"))}.

            The zero point is a code, so it joins in only once you are counting in codes. Real zero
            must land on it, so it is added: ${worked(first.step("shift"))}.`,
          scene: first.scene("picture", { step: "shift" }),
        },
        {
          title: "What the others give",
          text: prose`Multiplying by the scale would store ${plain(slipped("multiply-by-scale"))}.
            Subtracting the zero point would store ${plain(slipped("subtract-zero-point"))}.

            Both look plausible, and both borrow from the way back, where you do subtract and
            multiply. Here are the usual slips, each run on ${real(first.x)}.`,
          scene: first.scene("slips"),
        },
        {
          title: "Right by luck",
          text: prose`With _s_ = ${plain(lucky.scale)} and _z_ = ${integer(lucky.zeroPoint)}, every
            one of them gives the right code, ${integer(lucky.code)}. A test on such friendly numbers
            proves nothing.

            Test with a scale other than one, a zero point other than zero, a value between two
            marks, and a value out of range.`,
          scene: lucky.scene("slips"),
        },
      ],
      check: {
        question: prose`No formula on the screen this time. Which code is stored for
          ${real(quiz.x)}?`,
        given: {
          "Real number": real(quiz.x),
          Scale: plain(quiz.scale),
          "Zero point": integer(quiz.zeroPoint),
        },
        asked: "The code",
        answer: quiz.code,
        mistakes: quiz.mistakes,
        working: prose`${real(quiz.x)} is ${plain(quiz.after("scale"))} steps from zero, and
          counting starts at the zero point: ${worked(quiz.step("shift"))}.`,
        scene: quiz.scene("picture"),
      },
    };
  },
};
