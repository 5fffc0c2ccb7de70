import type { ModelOutput } from "zeropoint/models";
import { withHandle } from "../../../core";
import { flatIndex } from "../../../drawing/shape";
import { fetchSeven } from "../../model/samples";
import { code, error, integer, plain, prose, real } from "../prose";
import { readSample, sampleScene } from "../samples";
import type { Lesson } from "../script";

const [STEM, BRANCH, SUM, SCORES] = ["1_conv_2d", "3_conv_2d", "4_add", "6_fully_connected"];
const SHOWN = [0, 3, 5, 2];
const ASKED = [0, 3, 4, 2];

export const wholeModel: Lesson = {
  id: "whole-model",
  title: "Through a whole network",
  summary: "Draw a digit, and follow its integers to the answer.",
  async write(zp) {
    const { shape, values } = zp.readTensor(await fetchSeven());
    const { tensors, parting } = await readSample("digits", (model) => {
      const record = (like: string) =>
        withHandle(model.session({ like }), (session) => session.record({ shape, values }));
      const other = withHandle(record("litert"), (run) => run.dump());
      return withHandle(record("tflite"), (run) => ({
        tensors: run.dump(),
        parting: run.compare(other).firstDifference,
      }));
    });
    function codesOf(layer: string) {
      const tensor: ModelOutput | undefined = tensors.find(({ name }) => name === layer);
      if (!tensor || !("codes" in tensor)) throw new Error(`The sample has no codes in ${layer}.`);
      return tensor;
    }
    function element(layer: string, index: readonly number[]) {
      const tensor = codesOf(layer);
      const flat = flatIndex(tensor.shape, index);
      return { code: tensor.codes[flat] ?? 0, real: zp.dequantize(tensor)[flat] ?? 0 };
    }
    const scores = Array.from(codesOf(SCORES).codes);
    const best = Math.max(...scores);
    const { scale, zeroPoint } = codesOf(SUM);
    const [a, b, answer] = [element(STEM, ASKED), element(BRANCH, ASKED), element(SUM, ASKED).code];
    const steps = answer - Number(zeroPoint);
    const scene = (part: string, options: object = {}) =>
      sampleScene("digits", part, { panel: "run", ...options });
    return {
      beats: [
        {
          title: "A digit goes in",
          text: prose`This network reads a digit of 8 × 8 pixels. Its first layer quantizes them,
            and from there on every layer takes codes and gives codes.

            Clear the drawing and draw your own. The whole network runs again with each stroke.`,
          scene: scene("input"),
        },
        {
          title: "Ten scores come out",
          text: prose`The last layer with weights gives a code for each digit. For the seven, the
            greatest is ${integer(best)}, at index ${plain(scores.indexOf(best))}.

            All ten share one scale, so the greatest code is the answer. The softmax after it only
            turns the scores into probabilities.`,
          scene: scene("activation", { layer: SCORES, cell: [0, scores.indexOf(best)] }),
        },
        {
          title: "A branch, and a way round it",
          text: prose`The output of ${code(STEM)} goes through two more convolutions, and also
            straight past them. ${code(SUM)} joins the two ways. This is called a residual branch.

            Pick any layer to see what it made of the digit.`,
          scene: scene("graph", { layer: SUM }),
        },
        {
          title: "Adding codes from two rulers",
          text: prose`Here the codes ${integer(element(STEM, SHOWN).code)} and
            ${integer(element(BRANCH, SHOWN).code)} meet, and give
            ${integer(element(SUM, SHOWN).code)}. Each has its own scale and zero point, so they
            cannot simply be added.

            Both are first taken to steps of one size. The sum is then rescaled to the output’s ruler.`,
          scene: scene("activation", { layer: SUM, cell: SHOWN }),
        },
        {
          title: "Another engine, another code",
          text: prose`So far this was the arithmetic of TFLite Micro. LiteRT’s default, XNNPACK, rounds
            differently, and first parts from it in ${code(parting?.layer ?? "")}, with
            ${error(parting?.expected ?? 0)} for ${integer(parting?.got ?? 0)}.

            When a port is off, look for the first layer that differs: later ones may only inherit it.`,
          scene: scene("result", { against: "litert" }),
        },
      ],
      check: {
        question: prose`At another pixel, these two codes meet in the sum. Which code comes out?`,
        given: {
          "First code": prose`${integer(a.code)}, for ${real(a.real)}`,
          "Second code": prose`${integer(b.code)}, for ${real(b.real)}`,
          "Output scale": plain(scale),
          "Output zero point": integer(zeroPoint),
        },
        asked: "The code",
        answer,
        choices: [answer, a.code + b.code, steps]
          .toSorted((x, y) => x - y)
          .map((one) => ({ answer: one, label: integer(one) })),
        mistakes: [
          {
            answer: a.code + b.code,
            reason: prose`That adds the codes, which count different steps.`,
          },
          {
            answer: steps,
            reason: prose`That counts the output’s steps, but lacks its zero point.`,
          },
        ],
        working: prose`The real values add up to ${real(a.real + b.real)}, which is ${plain(steps)}
          steps of the output. With the zero point, that is ${integer(answer)}.`,
        scene: scene("activation", { layer: SUM, cell: ASKED }),
      },
    };
  },
};
