import { realOf } from "../examples";
import { code, integer, plain, prose, real, roughly } from "../prose";
import { readSample, sampleScene } from "../samples";
import type { Lesson } from "../script";

const LAYER = "linear1";

export const weights: Lesson = {
  id: "weights",
  title: "Getting the weights out",
  summary: "What a model file holds, and why one layer has two scales.",
  async write(zp) {
    const { tensor, values, outputScale, input, count } = await readSample("mlp", (model) => ({
      tensor: model.codes(`${LAYER}.weight`),
      values: model.values(`${LAYER}.weight`).values,
      outputScale: model.layers.find(({ name }) => name === LAYER)?.output.scale ?? NaN,
      // A state dict does not record what feeds a layer. Here it is the quantizer.
      input: model.layers.find(({ name }) => name === "quant")?.output,
      count: model.layers.filter(({ op }) => op === "linear").length,
    }));
    const [outputs = 0, inputs = 0] = tensor.shape;
    const [weightScale = 0] = [tensor.scale].flat();
    const [zeroPoint = 0] = [tensor.zeroPoint].flat();
    const fed = { layer: LAYER, inputScale: input?.scale, inputZeroPoint: input?.zeroPoint };
    const scene = (part: string, more = {}) => sampleScene("mlp", part, { ...fed, ...more });

    const stored = tensor.codes[1] ?? 0;
    const answer = values[1] ?? 0;
    const withOutputScale = realOf(zp, stored, { scale: outputScale, dtype: tensor.dtype });
    const candidates = [withOutputScale, answer, stored];
    return {
      beats: [
        {
          title: "Open the file",
          text: prose`This is a quantized PyTorch model of ${plain(count)} Linear layers, saved as a
            *state dict*. Look in it for ${code(`${LAYER}.weight`)}, and you find nothing.

            PyTorch tucks the weights and the bias away under ${code("_packed_params")}. This page
            reads the file as plain data, and takes them out.`,
          scene: scene("layers"),
        },
        {
          title: "Codes, and their ruler",
          text: prose`${code(LAYER)} has ${plain(outputs)} rows of ${plain(inputs)} codes. Each row has its ruler: the
            first has a scale of about ${roughly(weightScale)}, and the zero point
            ${integer(zeroPoint)}.

            The rest is the formula you know. The first code is ${integer(tensor.codes[0] ?? 0)}, and
            so the first weight is about ${roughly(values[0] ?? 0, "real")}.`,
          scene: scene("layer", { weight: [0, 0] }),
        },
        {
          title: "Two scales, two owners",
          text: prose`The file also has ${code(`${LAYER}.scale`)}, and that is about
            ${roughly(outputScale)}. Which one is right?

            Both. The scales inside ${code("_packed_params")} belong to the weights.
            ${code(`${LAYER}.scale`)} belongs to the layer’s output: it is the ruler that the accumulator is requantized onto. This page always labels them apart.`,
          scene: scene("layer", { weight: [0, 0] }),
        },
        {
          title: "Take them with you",
          text: prose`An export holds each layer’s codes, scales, zero points and bias, with
            ${code("weight_scale")} and ${code("output_scale")} named apart.

            Choose NumPy for a notebook, a C header for a microcontroller, or hex for an FPGA.`,
          scene: scene("export", { panel: "export" }),
        },
      ],
      check: {
        question: prose`The next weight of ${code(LAYER)} has the code ${integer(stored)}. Which real
          number is it?`,
        given: {
          [`${LAYER}.scale`]: roughly(outputScale),
          "Its row’s scale in _packed_params": roughly(weightScale),
          "Its zero point": integer(zeroPoint),
        },
        asked: "The weight is about",
        answer,
        choices: candidates.map((value) => ({ answer: value, label: roughly(value) })),
        mistakes: [
          {
            answer: withOutputScale,
            reason: prose`That uses ${code(`${LAYER}.scale`)}, which is the output’s. The weights’ own
              scale is packed with them.`,
          },
          { answer: stored, reason: prose`That is the code. It still needs its scale.` },
        ],
        working: prose`${integer(stored)} steps of about ${roughly(weightScale)}, the weights’ own
          scale, make ${real(answer)}.`,
        scene: scene("layer", { weight: [0, 1] }),
      },
    };
  },
};
