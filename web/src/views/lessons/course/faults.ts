import { withHandle } from "../../../core";
import { flatIndex } from "../../../drawing/shape";
import { toFields } from "../examples";
import { code, error, integer, plain, prose, roughly } from "../prose";
import type { Lesson, Scene } from "../script";

const BITS = 8;
const SIGN_BIT = BITS - 1;
/** A weight of the last layer, as [output, input]. */
const WEIGHT = [1, 6];

export const faults: Lesson = {
  id: "faults",
  title: "What one wrong bit does",
  summary: "Damage a working digit reader, one bit at a time.",
  async write(zp) {
    const { heldOut, lastLayer, quantizeClassifier } = await import("../../faults/classifier");
    const index = flatIndex(lastLayer.shape, WEIGHT);
    const weight = `${lastLayer.number}[${WEIGHT.join()}]`;

    const withFlip = (bit?: number) =>
      withHandle(quantizeClassifier(zp, BITS), (network) => {
        if (bit !== undefined) network.flipWeightBit(lastLayer.position, index, bit);
        const tensor = network.weight(lastLayer.position);
        const flips = bit === undefined ? undefined : `${weight}:${bit}`;
        const fields = toFields({ bits: BITS, weight, flips });
        return {
          ...network.accuracy(heldOut),
          code: tensor.codes[index] ?? 0,
          value: zp.dequantize(tensor)[index] ?? 0,
          scene: (part: string): Scene => ({ view: "faults", fields, part }),
        };
      });
    const [sound, low, high] = [withFlip(), withFlip(0), withFlip(SIGN_BIT)];

    const bit = SIGN_BIT - 1;
    const quiz = withFlip(bit);
    const bits = zp
      .explainDequantize(sound.code, { dtype: "int8" })
      .find(({ id }) => id === "bits");
    return {
      beats: [
        {
          title: "A whole network in integers",
          text: prose`This small network reads handwritten digits. Every layer does what you saw in
            the last chapter: multiply codes, add up, requantize.

            Of ${plain(sound.total)} digits that it never saw in training, it reads
            ${plain(sound.correct)} rightly. Draw one of your own.`,
          scene: sound.scene("digit"),
        },
        {
          title: "Flip the lowest bit",
          text: prose`Memory fails now and then, from age, low voltage or radiation. Reliability
            studies imitate that by flipping bits on purpose.

            Bit 0 turns this weight’s code from ${integer(sound.code)} into ${integer(low.code)}. That
            is one step, about as much as rounding did, and ${plain(low.correct)} digits are read
            rightly.`,
          scene: low.scene("flip"),
        },
        {
          title: "Flip the highest",
          text: prose`Each bit is worth twice the one below it, and in a signed code the highest counts
            as negative. Flip it, and the code is ${error(high.code)}. The weight goes from about
            ${roughly(sound.value, "real")} to about ${roughly(high.value, "error")}.

            One bit in the whole network, and only ${error(high.correct)} digits are still read
            rightly.`,
          scene: high.scene("flip"),
        },
        {
          title: "Try thousands",
          text: prose`That weight was picked because it hurts. To learn what is typical, a *campaign*
            flips one bit, tests every digit, puts the bit back, and goes on to another.

            Most flips change nothing, and the damage is in the top bits. Even those cannot take a code
            out of its range, while one wrong bit can make a float astronomically large.`,
          scene: sound.scene("campaign"),
        },
      ],
      check: {
        question: prose`Bits are counted from 0, at the right. Flip bit ${plain(bit)} of this weight.
          What is its code now?`,
        given: { Code: integer(sound.code), "Its bits": code(bits?.result.text ?? "") },
        asked: "The new code",
        answer: quiz.code,
        mistakes: [
          {
            answer: withFlip(bit - 1).code,
            reason: prose`That is the next bit to the right. The rightmost is bit 0, not bit 1.`,
          },
          { answer: high.code, reason: prose`That is the highest bit, one too far to the left.` },
          {
            answer: sound.code - (quiz.code - sound.code),
            reason: prose`The right distance, but the wrong way. A 0 that becomes 1 adds the bit’s
              worth, and a 1 that becomes 0 takes it away.`,
          },
        ],
        working: prose`Bit ${plain(bit)} is worth ${plain(Math.abs(quiz.code - sound.code))} steps, so
          ${integer(sound.code)} becomes ${integer(quiz.code)}. The network then reads
          ${plain(quiz.correct)} of the ${plain(quiz.total)} digits rightly.`,
        scene: quiz.scene("flip"),
      },
    };
  },
};
