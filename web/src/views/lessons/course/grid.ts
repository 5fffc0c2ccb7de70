import { oneValue } from "../examples";
import { display, integer, plain, prose, real, roughly, worked } from "../prose";
import type { Lesson } from "../script";

export const grid: Lesson = {
  id: "grid",
  title: "A ruler for real numbers",
  summary: "The scale, rounding, and what gets lost.",
  write(zp) {
    const ruler = { scale: 0.5, zeroPoint: 0, dtype: "uint4" } as const;
    const first = oneValue(zp, 1.8, ruler);
    const far = oneValue(zp, 9, ruler);
    const quiz = oneValue(zp, 1.45, { ...ruler, scale: 0.25 });
    return {
      beats: [
        {
          title: "Small integers stand in for real numbers",
          text: prose`A neural network is millions of real numbers, at 32 bits each. Small integers
            take a fraction of the room, and are faster to multiply. Swapping the one for the other
            is called *quantization*.

            Networks mostly use 8 bits. We start with 4, which give the *codes*
            ${integer(first.clampMin)} to ${integer(first.clampMax)}. One of them, _q_, has to stand in
            for _x_ = ${real(first.x)}. Never mind the _z_ in the picture: it is the next lesson.`,
          scene: first.scene("picture"),
        },
        {
          title: "Measure it in steps",
          text: prose`Lay a ruler along the real line, with one mark for each code. The distance
            between two marks is the *scale*, _s_. Here it is ${plain(first.scale)}.

            Dividing by the scale counts the steps from zero: ${real(first.x)} is
            ${real(first.after("scale"))} steps away.`,
          scene: first.scene("picture", { step: "scale" }),
        },
        {
          title: "Take the nearest mark",
          text: prose`A code is a whole number, so we round: ${worked(first.step("round"))}. That
            ${integer(first.code)} is all that gets stored.

            Drag _x_ along the line. The code holds still for a while, and then jumps: a whole
            stretch of real numbers shares each one.`,
          scene: first.scene("picture", { step: "round" }),
        },
        {
          title: "Read it back",
          text: prose`To *dequantize*, multiply by the scale again. The code ${integer(first.code)}
            comes back as ${real(first.restored)}, and the ${real(first.x)} is gone for good.

            The difference, about ${roughly(first.after("error"), "error")}, is the *error*. Rounding
            never costs more than half a step, so a smaller scale means a smaller error.`,
          scene: first.scene("picture", { step: "error" }),
        },
        {
          title: "The ruler has ends",
          text: prose`Why not make the scale tiny, then? Because the codes run out.
            ${real(far.x)} is ${plain(far.after("round"))} steps from zero, so it is *clamped* to the
            last code, ${integer(far.code)}, and comes back as ${real(far.restored)}.

            Fine steps or a long reach: a scale trades one for the other. So far we have
            ${display("q = clamp(round(x / s))")}`,
          scene: far.scene("picture", { step: "clamp" }),
        },
      ],
      check: {
        question: prose`Here is a finer ruler. Which code stands in for ${real(quiz.x)}?`,
        given: {
          "Real number": real(quiz.x),
          Scale: plain(quiz.scale),
          Codes: [integer(quiz.clampMin), " to ", integer(quiz.clampMax)],
        },
        asked: "The code",
        answer: quiz.code,
        mistakes: [
          {
            answer: quiz.after("scale"),
            reason: prose`That is the right count of steps, but a code is a whole number: round it.`,
          },
          {
            answer: quiz.restored,
            reason: prose`That is the real number at the nearest mark. The code is the mark’s own
              number, counted from zero.`,
          },
          {
            answer: quiz.slip("floor"),
            reason: prose`That is the mark just below. Rounding takes the nearest one, which here
              lies above.`,
          },
          {
            answer: quiz.slip("multiply-by-scale"),
            reason: prose`That multiplies by the scale. To count how many steps fit, divide.`,
          },
        ],
        working: prose`${real(quiz.x)} is ${real(quiz.after("scale"))} steps from zero, and the
          nearest mark is ${integer(quiz.code)}. It reads back as ${real(quiz.restored)}.`,
        scene: quiz.scene("picture"),
      },
    };
  },
};
