import { manyValues, realOf } from "../examples";
import { code, error, integer, plain, prose, real } from "../prose";
import { readSample, sampleScene } from "../samples";
import type { Lesson } from "../script";

export const edit: Lesson = {
  id: "edit",
  title: "Changing one integer",
  summary: "Set a stored code, scale a whole tensor, and save the file.",
  async write(zp) {
    const grid = { scale: 0.5, zeroPoint: 1, dtype: "int8" } as const;
    const list = manyValues(zp, [4, 6, 8], grid);
    const [cell, chosen] = [1, 7];
    const times = 3;
    const multiplied = zp.multiply(list.tensor, times);

    const place = "linear1.weight[0,3]";
    const change = await readSample("mlp", (model) => model.flipBit("linear1.weight", [0, 3], 7));
    const edits = `${place}=${change.newCode}`;

    const factor = 4;
    const quizGrid = { ...grid, zeroPoint: 2 };
    const quiz = manyValues(zp, [5], quizGrid);
    const product = zp.multiply(quiz.tensor, factor);
    const [before = 0, answer = 0] = [quiz.codes[0], product.codes[0]];
    const [grown = 0] = zp.dequantize(product);
    return {
      beats: [
        {
          title: "A write that goes nowhere",
          text: prose`To study how a model copes with faults, you change one of its integers. In
            PyTorch, ${code("t.int_repr()[1] = 7")} looks right and does nothing, because
            ${code("int_repr()")} returns a copy.

            Here the codes are the real thing. The middle one is ${integer(list.codes[cell] ?? 0)},
            and stands for ${real(list.restored[cell] ?? 0)}.`,
          scene: list.scene("maps", { cell }),
        },
        {
          title: "Set the code itself",
          text: prose`Now it is ${integer(chosen)}, and reads back as
            ${error(realOf(zp, chosen, grid))}. Nothing else has moved: not its neighbours, the scale
            or the zero point.

            Type another stored code and Enter, or press one of its bits to flip it.`,
          scene: list.scene("maps", { cell, edits: JSON.stringify([[cell, chosen]]) }),
        },
        {
          title: "Or change none of them",
          text: prose`To multiply the whole tensor by ${plain(times)}, stretch its ruler. The scale
            goes from ${plain(list.scale)} to ${plain(multiplied.scale)}, and the codes are still
            ${integer(multiplied.codes)}.

            They now read as ${real(zp.dequantize(multiplied))}, with no new rounding. This works for
            any positive constant.`,
          scene: list.scene("multiply", { times }),
        },
        {
          title: "In a real file",
          text: prose`This is a PyTorch model with one bit flipped. The code of ${code(place)} went
            from ${integer(change.oldCode)} to ${error(change.newCode)}.

            Save it, and you get the same file with only that integer changed, which PyTorch loads as
            before. It works on a file of your own, too.`,
          scene: sampleScene("mlp", "changes", { layer: "linear1", panel: "changes", edits }),
        },
      ],
      check: {
        question: prose`A quantized tensor is multiplied by ${plain(factor)}, with no new rounding.
          What is this element’s code afterwards?`,
        given: {
          Code: integer(before),
          Scale: plain(quizGrid.scale),
          "Zero point": integer(quizGrid.zeroPoint),
        },
        asked: "The code",
        answer,
        mistakes: [
          {
            answer: before * factor,
            reason: prose`That multiplies the code, zero point and all. No code needs to change.`,
          },
          {
            answer: manyValues(zp, [grown], quizGrid).codes[0] ?? 0,
            reason: prose`That is its code on the old ruler, where large values would soon be
              clamped. Stretch the ruler instead.`,
          },
          { answer: grown, reason: prose`That is its new real value. Which code stands for it?` },
        ],
        working: prose`The scale becomes ${plain(product.scale)}, so the same code,
          ${integer(answer)}, now stands for ${real(grown)} instead of ${real(quiz.restored[0] ?? 0)}.`,
        scene: quiz.scene("multiply", { times: factor }),
      },
    };
  },
};
