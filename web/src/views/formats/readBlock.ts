/** From the link's parameters to a few blocks, and the place of each value in their bytes. */

import type { Step } from "zeropoint";
import type { Decoding, EncodedTensor, Formats, NumberFormat } from "zeropoint/formats";
import { sequence, sizeOf } from "../../drawing/shape";
import type { FieldReader } from "../../form/FieldReader";
import samples from "./blocks.json";
import type { FormatsField } from "./fields";

type Reader = FieldReader<FormatsField>;

const MOST_VALUES = 256;

export interface Blocks {
  format: NumberFormat;
  tensor: EncodedTensor;
  /** What was encoded. Unset where bytes were given. */
  values: number[] | undefined;
  decodings: Decoding[];
}

/** One block that llama.cpp made of random weights, for a format that is only decoded here. */
export function sampleBlock(format: string): string | undefined {
  return (samples as Record<string, string>)[format];
}

export function bytesOf(hex: string): Uint8Array {
  const digits = hex.replace(/\b0x|\\x/gi, "").replace(/[\s,]/g, "");
  if (!/^([\da-f]{2})*$/i.test(digits)) {
    throw new Error("This takes bytes as pairs of hexadecimal digits, such as 66 2e 9a.");
  }
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

export function flipsOf(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}

export function readFormat(read: Reader, formats: Formats): NumberFormat {
  const format = read.blame("format", () => formats.numberFormat(read.text("format")));
  return format.blockSize > 0 ? format : read.refuse("format", `${format.name} has no blocks.`);
}

export function readBlocks(read: Reader, formats: Formats): Blocks {
  const format = readFormat(read, formats);
  const hex = read.isBlank("packed") ? sampleBlock(format.name) : read.text("packed");
  const values = hex === undefined ? Array.from(read.tensor("values").values) : undefined;
  const options = { format: format.name, like: values && read.text("like") };
  if (values) {
    read.blame("like", () => formats.encode(new Float32Array(format.blockSize), options));
  }
  const source = values ? "values" : "packed";
  const tensor = read.blame(source, () =>
    values ? formats.encode(values, options) : formats.fromPacked(bytesOf(hex ?? ""), options),
  );
  const count = sizeOf(tensor.shape);
  if (count === 0 || count > MOST_VALUES) {
    read.refuse(source, `This shows 1 to ${MOST_VALUES} values, and there are ${count}.`);
  }
  for (const flip of flipsOf(read.text("flips"))) {
    const [, flat, bit] = /^(\d+):(\d+)$/.exec(flip) ?? [];
    if (!bit)
      read.refuse("flips", `“${flip}” is not a flip, which is written value:bit, as in 3:0.`);
    read.blame("flips", () => formats.flipBit(tensor, Number(flat), Number(bit)));
  }
  const decodings = sequence(0, count).map((flat) => formats.explainDecode(tensor, flat));
  return { format, tensor, values, decodings };
}

/** The chosen value, with its way in where it was encoded here. */
export function readCell(
  read: Reader,
  formats: Formats,
  { format, values, decodings }: Blocks,
): { cell: number; encoding: Step[] | undefined } {
  const cell = read.number("cell");
  read.blame("cell", () => read.zp.groupOf({ shape: [decodings.length] }, cell));
  const options = { format: format.name, like: read.text("like") };
  return {
    cell,
    encoding: values && read.blame("like", () => formats.explainEncode(values, cell, options)),
  };
}

export function readDiagnosis(read: Reader, formats: Formats, { format, values }: Blocks) {
  if (!values || read.isBlank("got")) return undefined;
  const got = read.tensor("got").values;
  return read.blame("got", () => formats.diagnoseEncode(values, got, { format: format.name }));
}
