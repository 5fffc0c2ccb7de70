import { manyValues, oneValue, realOf } from "../examples";
import { code, display, integer, plain, prose, real, worked } from "../prose";
import type { Lesson } from "../script";

export const zeroPoint: Lesson = {
  id: "zero-point",
  title: "The zero point",
  summary: "How codes with no sign hold negative numbers.",
  write(zp) {
    const ruler = { scale: 0.5, zeroPoint: 6, dtype: "uint4" } as const;
    const stuck = oneValue(zp, -1.5, { ...ruler, zeroPoint: 0 });
    const moved = oneValue(zp, stuck.x, ruler);
    const zero = oneValue(zp, 0, ruler);
    const list = manyValues(zp, [-1, 0, 1, 2], { scale: 0.1, zeroPoint: 10, dtype: "uint8" });

    const stored = 4;
    const grid = { ...ruler, zeroPoint: 10 };
    const quiz = oneValue(zp, realOf(zp, stored, grid), grid);
    const misread = (zeroPoint: number, scale: number = grid.scale) =>
      realOf(zp, stored, { scale, zeroPoint, dtype: "int8" });
    return {
      beats: [
        {
          title: "No room below zero",
          text: prose`Our ruler starts at zero, but a network is full of negative numbers.
            ${real(stuck.x)} would need the code ${plain(stuck.after("round"))}, and there is none.

            It is clamped to ${integer(stuck.code)}, like every other negative number.`,
          scene: stuck.scene("picture", { step: "clamp" }),
        },
        {
          title: "Slide the ruler",
          text: prose`Nothing says that code 0 must mean zero. Slide the ruler to the left, until
            the mark ${integer(zero.code)} lies under real zero.

            That mark is the *zero point*, _z_: the code that stands for ${real(zero.x)}. The same
            codes now reach from ${real(zero.low)} to ${real(zero.high)}. Drag _z_, and watch them
            slide.`,
          scene: zero.scene("picture"),
        },
        {
          title: "Count from the zero point",
          text: prose`Count the steps as before, and start counting at _z_. For ${real(moved.x)}
            that gives ${worked(moved.step("shift"))}, a code that exists.

            This is the whole formula: ${display("q = clamp(round(x / s) + z)")} The scale says how
            far apart the marks are. The zero point says which of them is zero.`,
          scene: moved.scene("picture", { step: "shift" }),
        },
        {
          title: "Undo it in reverse",
          text: prose`On the way back, take the zero point off first, and then multiply by the
            scale: ${display("x ≈ (q − z) × s")} Here, ${worked(moved.step("dequantize"))}. Every
            code below _z_ is a negative number, and every code above it a positive one.`,
          scene: moved.scene("picture", { step: "dequantize" }),
        },
        {
          title: "Unsigned, yet it prints a minus",
          text: prose`A *tensor* is an array of numbers. Quantize ${real(list.values)} to unsigned
            8-bit codes, with _s_ = ${plain(list.scale)} and _z_ = ${integer(list.zeroPoint)}. What
            is stored is ${integer(list.codes)}: no minus anywhere.

            Yet PyTorch prints ${real(list.restored)}, because printing dequantizes. To see the
            codes, ask for ${code("int_repr()")}.`,
          scene: list.scene("maps"),
        },
      ],
      check: {
        question: prose`You find the code ${integer(stored)} in memory. Which real number does it
          stand for?`,
        given: {
          Code: integer(stored),
          Scale: plain(grid.scale),
          "Zero point": integer(grid.zeroPoint),
        },
        asked: "The real number",
        answer: quiz.restored,
        mistakes: [
          {
            answer: misread(0),
            reason: prose`That counts the steps from code 0. Real zero is at the zero point, so
              subtract _z_ first.`,
          },
          {
            answer: misread(-grid.zeroPoint),
            reason: prose`That adds the zero point. It was added on the way in, so it comes off on
              the way out.`,
          },
          {
            answer: misread(grid.zeroPoint, 1),
            reason: prose`That is the right count of steps. Now multiply by the size of one step.`,
          },
          {
            answer: oneValue(zp, quiz.after("round"), grid).after("scale"),
            reason: prose`That divides by the scale, which is the way in. On the way out, multiply.`,
          },
          {
            answer: -quiz.restored,
            reason: prose`The size is right. But this code lies below the zero point, so the number
              is negative.`,
          },
        ],
        working: prose`${worked(quiz.step("dequantize"))}. The code lies below the zero point, so
          it stands for a negative number, though it has no sign itself.`,
        scene: quiz.scene("picture", { step: "dequantize" }),
      },
    };
  },
};
