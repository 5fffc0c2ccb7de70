import { dotProduct, manyValues } from "../examples";
import { display, integer, plain, prose, real, worked } from "../prose";
import type { Lesson } from "../script";

export const matmul: Lesson = {
  id: "matmul",
  title: "From a float product to an integer one",
  summary: "The scales step outside the sum, and the zero point comes off afterwards.",
  write(zp) {
    const grids = { aScale: 0.5, aZeroPoint: 10, bScale: 0.25 };
    const x = manyValues(zp, [1, 2, -1], { scale: grids.aScale, zeroPoint: grids.aZeroPoint });
    const w = manyValues(zp, [0.5, 0.75, -0.25], { scale: grids.bScale, dtype: "int8" });
    const [floatAnswer = 0] = zp.runFloat({ kind: "linear", weight: [w.values] }, [
      x.values,
    ]).values;
    const sum = dotProduct(zp, x.codes, w.codes, grids);
    const unit = dotProduct(zp, x.codes, w.codes, { ...grids, outputScale: 1 });
    const fromReals = { inputs: "real", a: x.values, b: w.values, outputScale: grids.bScale };

    const aZeroPoint = 10;
    const quiz = dotProduct(zp, [13, 15], [4, -1], { aZeroPoint });
    return {
      beats: [
        {
          title: "Multiply, and add up",
          text: prose`A network spends most of its time multiplying matrices. Each output is a row of
            inputs times one channel of weights, drawn here as a column: multiply them one by one,
            and add up.

            In floats, ${real(x.values)} times ${real(w.values)} is ${real(floatAnswer)}. We want the
            same from their codes, ${integer(x.codes)} and ${integer(w.codes)}.`,
          scene: sum.scene("operands", fromReals),
        },
        {
          title: "The scales step outside",
          text: prose`An input with the code _a_ stands for (_a_ − _z_) times its scale. A symmetric
            weight with the code _w_ stands for _w_ times its scale. Every term has the same two
            scales, so they can wait outside the sum: ${display("s_x × s_w × Σ (a − z) × w")} What is
            left inside is all integers. Multiply the codes just as they are stored, and you get
            ${integer(sum.after("products"))}.`,
          scene: sum.scene("derivation"),
        },
        {
          title: "Take the zero point off once",
          text: prose`Each input code was too large by _z_, so the total is too large by _z_ times the
            sum of the weights: ${worked(sum.step("input_zero_point"))}. The weights never change, so
            that is known in advance.

            Subtract it, and ${integer(sum.after("accumulator"))} is left. This is the *accumulator*.
            It has 32 bits, because such sums soon outgrow 8.`,
          scene: sum.scene("steps", { steps: ["products", "input_zero_point", "accumulator"] }),
        },
        {
          title: "Bring the scales back",
          text: prose`One unit of the accumulator is worth the two scales multiplied:
            ${plain(grids.aScale)} × ${plain(grids.bScale)} = ${plain(unit.after("multiplier"))}. So
            ${integer(sum.after("accumulator"))} units are ${real(unit.after("rescale"))}, the float
            answer.

            It matches exactly, since these values sat on their marks. The integer sum adds no error
            of its own. Change a value, and see what rounding it costs.`,
          scene: sum.scene("operands", fromReals),
        },
      ],
      check: {
        question: prose`The weights are symmetric, and the inputs have a zero point. What is the
          accumulator?`,
        given: {
          "Input codes": integer(quiz.a),
          "Input zero point": integer(aZeroPoint),
          "Weight codes": integer(quiz.b),
        },
        asked: "The accumulator",
        answer: quiz.after("accumulator"),
        mistakes: [
          {
            answer: quiz.after("products"),
            reason: prose`That is the sum of the stored codes’ products. The zero point is still in
              it.`,
          },
          {
            answer: quiz.after("products") - aZeroPoint,
            reason: prose`That takes off _z_ alone. It was in every input, and got multiplied by
              every weight: take off _z_ times their sum.`,
          },
          {
            answer: quiz.after("products") + quiz.after("input_zero_point"),
            reason: prose`The correction has the right size, but it must be subtracted.`,
          },
        ],
        working: prose`The codes give ${worked(quiz.step("products"))}. The zero point’s share is
          ${worked(quiz.step("input_zero_point"))}, which leaves
          ${integer(quiz.after("accumulator"))}.`,
        scene: quiz.scene("steps", { steps: ["products", "input_zero_point", "accumulator"] }),
      },
    };
  },
};
