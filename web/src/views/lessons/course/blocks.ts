import { sharedFormats } from "../../formats/library";
import { formatsScene } from "../examples";
import { integer, plain, prose, real, roughly } from "../prose";
import type { Lesson } from "../script";

const format = "q4_0";
/** One block's worth. */
const ORDINARY = [
  -0.8, 0.43, 0.31, 0.64, -0.08, 0.62, -0.24, 0.18, 0.12, -0.43, 0.21, -0.58, 0.06, -0.32, 0.52,
  0.27, 0.22, -0.17, 0.02, 0.38, -0.66, 0.14, 0.57, -0.11, 0.09, -0.36, 0.46, -0.02, 0.29, -0.51,
  0.16, 0.33,
];

export const blocks: Lesson = {
  id: "blocks",
  title: "Blocks tame an outlier",
  summary: "A scale for every 32 values keeps the harm among neighbours.",
  async write(zp) {
    const formats = await sharedFormats();
    const encode = (values: number[]) => {
      const tensor = formats.encode(values, { format });
      const restored = formats.decode(tensor).values;
      const { codes, scale } = formats.unpack(tensor);
      return {
        ...{ tensor, restored, codes: codes.values, scales: scale.values },
        zeros: restored.filter((value) => value === 0).length,
        worstError: zp.measureError(ORDINARY, restored.slice(0, ORDINARY.length)).maxAbs,
        scene: (part: string, cell: number, steps?: string[]) =>
          formatsScene(part, { format, values, cell }, steps),
      };
    };
    const outlier = -16;
    const calm = encode(ORDINARY);
    const spoiled = encode(ORDINARY.with(0, outlier));
    const both = encode([...ORDINARY, ...ORDINARY.with(0, outlier)]);
    const [extreme, followed] = [-4, 1.4];
    const quiz = encode(ORDINARY.with(0, extreme).with(1, followed));
    const answer = quiz.codes[1] ?? 0;

    return {
      beats: [
        {
          title: "Sixteen codes for 32 weights",
          text: prose`GGUF’s Q4_0 cuts each row into *blocks* of ${plain(ORDINARY.length)}. The value
            farthest from zero, ${real(ORDINARY[0] ?? 0)}, is divided by −8 to give the block’s
            scale, about ${roughly(calm.scales[0] ?? 0)}. No error is larger than about
            ${roughly(calm.worstError, "error")}.`,
          scene: calm.scene("encode", 1, ["scale"]),
        },
        {
          title: "An outlier moves in",
          text: prose`Make that value ${real(outlier)}, and the scale becomes
            ${plain(spoiled.scales[0] ?? 0)}. The outlier is stored exactly, and
            ${plain(spoiled.zeros)} others become ${real(0)}. With one scale for a whole tensor,
            millions would.`,
          scene: spoiled.scene("bytes", 0),
        },
        {
          title: "The neighbours next door",
          text: prose`Here are both blocks in one row. Each has a scale of its own, so the first
            does not notice the outlier: its largest error is still about
            ${roughly(both.worstError, "error")}.`,
          scene: both.scene("bytes", 1),
        },
        {
          title: "What it costs",
          text: prose`A block takes ${plain(calm.tensor.packed.length)} bytes: two for the scale, and
            the rest for the codes. That makes ${plain(formats.numberFormat(format).bitsPerValue)}
            bits a weight. Shorter blocks confine an outlier better, and spend more on scales. The
            chart shows what each format gets for its bits.`,
          scene: calm.scene("ranking", 0),
        },
      ],
      check: {
        question: prose`In Q4_0 the code ${integer(8)} stands for zero. Which code does this weight
          get?`,
        given: { "The weight": real(followed), "Farthest from zero in its block": real(extreme) },
        asked: "The code",
        answer,
        mistakes: [
          { answer: answer - 8, reason: prose`That counts the steps from zero. Now add 8.` },
          { answer: 16 - answer, reason: prose`−4 over −8 makes a positive scale.` },
        ],
        working: prose`The scale is ${plain(quiz.scales[0] ?? 0)}, so ${real(followed)} is nearest to
          ${plain(answer - 8)} steps. Its code is ${integer(answer)}, and it comes back as
          ${real(quiz.restored[1] ?? 0)}.`,
        scene: quiz.scene("encode", 1),
      },
    };
  },
};
