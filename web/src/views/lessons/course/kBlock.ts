import { sharedFormats } from "../../formats/library";
import { bytesOf, sampleBlock } from "../../formats/readBlock";
import { finderOf, formatsScene } from "../examples";
import { code, integer, plain, prose, real, roughly } from "../prose";
import type { Lesson } from "../script";

const format = "q4_k";

export const kBlock: Lesson = {
  id: "k-block",
  title: "Reading a Q4_K block",
  summary: "The commonest GGUF type, from its bytes to one weight.",
  async write() {
    const formats = await sharedFormats();
    const tensor = formats.fromPacked(bytesOf(sampleBlock(format) ?? ""), { format });
    const weight = (cell: number) => {
      const { steps, fields, ...rest } = formats.explainDecode(tensor, cell);
      const byte = fields[0]?.bits[0]?.byte ?? 0;
      return {
        ...{ ...rest, cell, byte },
        hex: (tensor.packed[byte] ?? 0).toString(16).padStart(2, "0"),
        after: finderOf(steps).after,
        scene: (part: string, ...ids: string[]) => formatsScene(part, { format, cell }, ids),
      };
    };
    const { blockSize, bitsPerValue } = formats.numberFormat(format);
    const [first, partner, quiz, other] = [weight(0), weight(32), weight(33), weight(1)];

    return {
      beats: [
        {
          title: "A block of blocks",
          text: prose`These ${plain(tensor.packed.length)} bytes hold ${plain(blockSize)} weights, at
            ${plain(bitsPerValue)} bits each. They form eight *sub-blocks* of 32, each with a scale
            and a minimum. The first 16 bytes hold those, and the rest the codes.`,
          scene: first.scene("bytes"),
        },
        {
          title: "Find the code",
          text: prose`Byte ${plain(first.byte)} is ${code(first.hex)}. Its lower four bits, the second
            digit, are the code of weight 0: ${integer(first.code)}. Its upper four do not belong to
            weight 1, but to weight ${plain(partner.cell)}, whose code is ${integer(partner.code)}.
            A mask and a shift then split 32 bytes into two whole sub-blocks.`,
          scene: partner.scene("bytes"),
        },
        {
          title: "The scales are quantized too",
          text: prose`A sub-block’s scale is a code of six bits, here
            ${integer(first.after("sub_scale"))}. It counts steps of one float16 for the whole block,
            about ${roughly(first.after("block_scale"))}. Their product, about
            ${roughly(first.after("scale"))}, is the scale of weight 0.`,
          scene: first.scene("decode", "block_scale", "sub_scale", "scale"),
        },
        {
          title: "Take the minimum away",
          text: prose`There is no zero point. A second code of six bits,
            ${integer(first.after("sub_minimum"))}, and a second float16 say how far below zero the
            grid starts: about ${roughly(first.after("offset"))}. The code times the scale, less
            that, is the weight: ${real(first.value)}.`,
          scene: first.scene("decode", "sub_minimum", "offset", "dequantize"),
        },
      ],
      check: {
        question: prose`The next byte holds weights ${plain(other.cell)} and ${plain(quiz.cell)}.
          What is the code of weight ${plain(quiz.cell)}, as a decimal number?`,
        given: { [`Byte ${quiz.byte}, in hexadecimal`]: code(quiz.hex) },
        asked: "The code",
        answer: quiz.code,
        mistakes: [
          {
            answer: other.code,
            reason: prose`Those are the lower bits, which belong to weight 1.`,
          },
          {
            answer: tensor.packed[quiz.byte] ?? 0,
            reason: prose`That is the whole byte. A code is four bits of it.`,
          },
        ],
        working: prose`The later weight has the upper four bits, which are the first digit:
          ${integer(quiz.code)}.`,
        scene: quiz.scene("bytes"),
      },
    };
  },
};
