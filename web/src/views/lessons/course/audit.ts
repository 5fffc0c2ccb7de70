import type { Range } from "zeropoint/models";
import { titleOfRule } from "../../../core";
import { dotProduct } from "../examples";
import { code, error, integer, plain, prose } from "../prose";
import { readSample, sampleScene } from "../samples";
import type { Lesson } from "../script";

const describeRange = (range: Range | null) =>
  range ? [integer(range.min), " and ", integer(range.max)] : "unknown";

export const audit: Lesson = {
  id: "audit",
  title: "What was this model made for?",
  summary: "fbgemm or qnnpack, reduce_range or not: reading the traces in a file.",
  async write(zp) {
    const found = await readSample("convnet", (model) => model.audit());
    const worst = found.layers.reduce((a, b) => (b.unsafePairs > a.unsafePairs ? b : a));
    const scene = (part: string) => sampleScene("convnet", part, { panel: "audit" });

    const greatest = zp.params({ dtype: "uint8" }).clampMax;
    const underFullInputs = (weights: number[]) =>
      dotProduct(zp, Array<number>(weights.length).fill(greatest), weights, {
        saturatePairs: true,
      });
    const edge = underFullInputs([64, 64]);
    const limit = underFullInputs([127, 127]).after("accumulator");
    const quiz = underFullInputs([100, 60, 120, -110, -70, -70, ...edge.b]);
    const answer = quiz.pairs.filter(({ exact, kept }) => exact !== kept).length;
    const sumOf = ({ first }: { first: number }) =>
      dotProduct(zp, [1, 1], quiz.b.slice(first, first + 2)).after("accumulator");
    const safeSum = dotProduct(zp, [1, 1], edge.b).after("accumulator");
    return {
      beats: [
        {
          title: "The file does not say",
          text: prose`Someone hands you a traced PyTorch model. Was it quantized for *fbgemm*, the
            engine for x86, or for *qnnpack*, the one for phones?

            The file does not record that, but each engine’s usual settings leave traces. Here they
            point to ${titleOfRule(zp, found.engines[0] ?? "no engine")}. Each trace is marked as a
            proof, or as a hint, which can mislead.`,
          scene: scene("evidence"),
        },
        {
          title: "Nor does it give the range",
          text: prose`${code("quant_min")} and ${code("quant_max")} guided calibration, and were then
            thrown away. A scale alone does not tell how many codes it was meant to span.

            On this evidence ${code("reduce_range")} is ${found.reduceRange}, which would make them
            ${describeRange(found.activationRange)} for each layer’s inputs.`,
          scene: scene("evidence"),
        },
        {
          title: "Ask what you can compute",
          text: prose`What you really need to know is whether a 16-bit lane can saturate, and the
            weights settle that. Inputs reach ${integer(greatest)}, so a pair of neighbours is safe
            if its sum is at most ${plain(safeSum)} in size.

            In ${code(worst.name)}, ${error(worst.unsafePairs)} of the ${plain(worst.pairs)} pairs
            are not.`,
          scene: scene("overflow"),
        },
        {
          title: "Where it is safe to run",
          text: prose`Unsafe pairs do no harm on qnnpack, which never adds in 16 bits. On x86 without
            VNNI, the result depends on how large the input codes get.

            That is the answer to act on. Drop a model of your own on this page to get its verdict:
            the file never leaves your browser.`,
          scene: scene("verdicts"),
        },
      ],
      check: {
        question: prose`Take these weights two by two. If every input code is ${integer(greatest)},
          how many of the ${plain(quiz.pairs.length)} pairs saturate their lane?`,
        given: {
          "Weight codes": integer(quiz.b),
          "A lane holds about": ["±", plain(limit)],
        },
        asked: "Pairs that saturate",
        answer,
        mistakes: [
          {
            answer: answer - 1,
            reason: prose`One is missing. A lane has a floor as well as a ceiling, so a negative sum
              can saturate too.`,
          },
          {
            answer: answer + 1,
            reason: prose`One too many. Weights of opposite signs cancel, and the last pair just
              fits, at ${integer(edge.after("accumulator"))}.`,
          },
          {
            answer: quiz.pairs.length,
            reason: prose`Large weights alone do no harm. What counts is the sum of the two.`,
          },
        ],
        working: prose`The pairs of weights sum to ${plain(quiz.pairs.map(sumOf))}, and
          ${plain(answer)} of those are over ${plain(safeSum)} in size.`,
        scene: quiz.scene("lanes"),
      },
    };
  },
};
