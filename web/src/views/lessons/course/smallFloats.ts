import { sharedFormats } from "../../formats/library";
import { finderOf, formatsScene } from "../examples";
import { code, plain, prose, real, roughly } from "../prose";
import type { Lesson } from "../script";

const format = "float8_e4m3fn";

export const smallFloats: Lesson = {
  id: "small-floats",
  title: "An uneven grid",
  summary: "Why a float’s marks crowd near zero, and why 465 is NaN.",
  async write() {
    const formats = await sharedFormats();
    const cast = (x: number, like = "") => {
      const { after } = finderOf(formats.explainEncode([x], 0, { format, like }));
      const scene = (...ids: string[]) => formatsScene("number", { x }, ids);
      return { x, spacing: after("spacing"), value: after("dequantize"), after, scene };
    };
    const [small, large, tiny, beyond, quiz] = [
      cast(0.3),
      cast(300),
      cast(0.0009),
      cast(465),
      cast(21.3),
    ];
    const shareLost = ({ x, value }: typeof small) => (100 * Math.abs(value - x)) / x;

    return {
      beats: [
        {
          title: "A ruler for each size",
          text: prose`An FP8 number has no scale beside it. It carries its own: four *exponent* bits
            pick a power of two, and three *mantissa* bits pick one of eight even marks from there
            to the next. Around ${real(small.x)} the marks are ${plain(small.spacing)} apart, so it
            becomes ${real(small.value)}.`,
          scene: small.scene("spacing", "level"),
        },
        {
          title: "A thousand times as large",
          text: prose`Around ${real(large.x)} the marks are ${plain(large.spacing)} apart, and it
            becomes ${real(large.value)}. The error has grown with the number: about
            ${roughly(shareLost(large), "error")}% here, and ${roughly(shareLost(small), "error")}%
            before. An even grid gives every value the same error, and a float the same share. That
            suits weights, of which most are small and a few are large.`,
          scene: large.scene("spacing", "level"),
        },
        {
          title: "The small end",
          text: prose`The exponent cannot fall for ever. Its last stretch runs evenly down to zero,
            with marks ${plain(tiny.spacing)} apart, and these values are called *subnormal*.
            ${real(tiny.x)} is less than half of that, so it becomes ${real(tiny.value)}.`,
          scene: tiny.scene("spacing", "level"),
        },
        {
          title: "The large end",
          text: prose`${real(beyond.x)} rounds to ${real(beyond.after("round") * beyond.spacing)}, a
            mark whose code ${code(format)} keeps for NaN. It has no infinity. So PyTorch up to 2.10
            gives NaN, where a library that *saturates* gives the largest value,
            ${real(cast(beyond.x, "onnxruntime").value)}. That is why FP8 tensors are scaled first.`,
          scene: beyond.scene("overflow"),
        },
      ],
      check: {
        question: prose`Cast this number to ${code(format)}. Which value comes back?`,
        given: { "The number": real(quiz.x), "Marks from 16 up to 32": plain(8) },
        asked: "The value",
        answer: quiz.value,
        mistakes: [
          {
            answer: quiz.value - quiz.spacing,
            reason: prose`That is the mark below. The one above is nearer.`,
          },
          {
            answer: Math.round(quiz.x),
            reason: prose`Eight marks share a stretch of 16, so not every whole number is one.`,
          },
        ],
        working: prose`The marks are ${plain(quiz.spacing)} apart. ${real(quiz.x)} is about
          ${roughly(quiz.after("count"))} of those, which rounds to ${plain(quiz.after("round"))},
          and gives ${real(quiz.value)}.`,
        scene: quiz.scene("spacing", "count", "round", "level"),
      },
    };
  },
};
