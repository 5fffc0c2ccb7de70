/** What `loadFormats()` returns. Bad input throws an `Error` with the core's message. */

import type * as Fields from "../fields.js";
import type { Index, ShapeOption, Tensor, TensorLike } from "../primitives.js";

export type {
  BitRun,
  Decoding,
  EncodedTensor,
  FormatScore,
  FormatRule,
  NumberFormat,
  StoredField,
  UnpackedTensor,
} from "../fields.js";

export interface EncodeOptions extends Fields.EncodeOptions, ShapeOption {}

export interface Formats {
  /** Every small float and block format, with its rules. */
  readonly numberFormats: readonly Fields.NumberFormat[];
  /** One of those, in any case of letters. The error for another name lists the valid ones. */
  numberFormat(name: string): Fields.NumberFormat;
  /** What each pattern of a code's bits stands for, before any zero point or scale. */
  levelsOf(format: string): Float32Array;

  /** Quantizes to a number format, and packs the result. */
  encode(values: TensorLike, options: EncodeOptions): Fields.EncodedTensor;
  /** Takes a copy of bytes from elsewhere. Without a `shape`, they are one row. */
  fromPacked(packed: Uint8Array, options: EncodeOptions): Fields.EncodedTensor;
  /** The real values, as the format's own library gives them. */
  decode(tensor: Fields.EncodedTensor): Tensor<Float32Array>;
  /** A copy of the codes and the scales. */
  unpack(tensor: Fields.EncodedTensor): Fields.UnpackedTensor;

  /** These change one code in place, within its byte. Bit 0 is the lowest. */
  setCode(tensor: Fields.EncodedTensor, index: Index, code: number): void;
  flipBit(tensor: Fields.EncodedTensor, index: Index, bit: number): void;

  /** How one value gets its scale and its code. */
  explainEncode(values: TensorLike, index: Index, options: EncodeOptions): Fields.Step[];
  /** One value: where its bits lie, and how they combine. */
  explainDecode(tensor: Fields.EncodedTensor, index: Index): Fields.Decoding;
  /** Which of the format's rules gave this? `expected` holds codes, or else decoded values. */
  diagnoseEncode(
    values: TensorLike,
    expected: TensorLike,
    options: EncodeOptions,
  ): Fields.Diagnosis;
  /** Tries each format that can be encoded. The least error comes first. */
  rankFormats(values: TensorLike): Fields.FormatScore[];
}
