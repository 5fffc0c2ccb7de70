import { dotProduct } from "../examples";
import { code, error, integer, plain, prose, real } from "../prose";
import type { Lesson } from "../script";

export const reduceRange: Lesson = {
  id: "reduce-range",
  title: "Why reduce_range exists",
  summary: "A fast instruction whose 16-bit lanes overflow, and the bit given up to avoid it.",
  write(zp) {
    const saturating = { saturatePairs: true };
    const weights = [127, 127];
    const exact = dotProduct(zp, [255, 255], weights);
    const clipped = dotProduct(zp, exact.a, weights, saturating);
    const limit = clipped.after("accumulator");

    const seen = [0, 1];
    const reduced = zp.calibrate(seen, { reduceRange: true });
    const safe = dotProduct(zp, [reduced.quantMax, reduced.quantMax], weights, saturating);
    const surprise = 1.5;
    const [beyond = 0] = zp.quantize([surprise], reduced).codes;
    const unsafe = dotProduct(zp, [beyond, beyond], weights, saturating);

    const quiz = dotProduct(zp, [200, 200, 10, 10], [100, 100, 100, 100], saturating);
    return {
      beats: [
        {
          title: "Many products at once",
          text: prose`Integers are fast because one *SIMD* instruction works on many of them, side by
            side in *lanes*. On x86, the usual one multiplies bytes and adds each two neighbouring
            products in a 16-bit lane.

            Such a lane holds at most ${plain(limit)}. One product always fits. These two add up to
            ${integer(exact.after("accumulator"))}.`,
          scene: exact.scene("lanes"),
        },
        {
          title: "The lane saturates",
          text: prose`The processor keeps ${error(limit)}, drops the rest, and says nothing. This is
            *saturation*, and the layer’s output is simply wrong.

            Newer processors with VNNI add in 32 bits, and get it right. So the same model can give
            different answers on two machines. Turn the switch off and on to compare them.`,
          scene: clipped.scene("lanes"),
        },
        {
          title: "Give up one bit",
          text: prose`${code("reduce_range")} calibrates the inputs to the codes
            ${integer(reduced.quantMin)} to ${integer(reduced.quantMax)}, half of what a byte holds.

            The same pair now reaches ${integer(safe.after("accumulator"))}, and fits. So does every
            other, whatever the weights. The price is a step twice as coarse.`,
          scene: safe.scene("lanes"),
        },
        {
          title: "A precaution, not a promise",
          text: prose`Only calibration aims at the smaller range. PyTorch still clamps codes at
            ${integer(reduced.clampMax)}.

            Calibrate on values from ${real(seen[0] ?? 0)} to ${real(seen[1] ?? 0)}, and then meet a
            ${real(surprise)}. Its code is ${integer(beyond)}, and the lane saturates again. The model
            is safe only while its inputs stay like those that it was calibrated on.`,
          scene: unsafe.scene("lanes"),
        },
      ],
      check: {
        question: prose`Neighbouring products are added in pairs, each pair in its lane. The lanes are
          then added in 32 bits. What sum does a processor without VNNI get?`,
        given: {
          "Input codes": integer(quiz.a),
          "Weight codes": integer(quiz.b),
          "A lane holds at most": plain(limit),
        },
        asked: "The sum",
        answer: quiz.after("accumulator"),
        mistakes: [
          {
            answer: quiz.after("products"),
            reason: prose`That is the true sum, which a processor with VNNI gets. Look at the first
              pair: does it fit its lane?`,
          },
          {
            answer: limit,
            reason: prose`That clips the whole sum. Only each pair is held in 16 bits, and the second
              pair still counts.`,
          },
        ],
        working: prose`The pairs sum to ${plain(quiz.pairs.map(({ exact }) => exact))}, and the lanes
          keep ${integer(quiz.pairs.map(({ kept }) => kept))}. Together that is
          ${integer(quiz.after("accumulator"))}, where the true sum is
          ${plain(quiz.after("products"))}.`,
        scene: quiz.scene("lanes"),
      },
    };
  },
};
