/** The entry point "zeropoint/formats". It shares its WebAssembly module with "zeropoint/models". */

import type { Bindings } from "../bindings.js";
import { type EncodedTensor, EncodeOptions, type NumberFormat } from "../fields.js";
import { instantiate } from "../models/module.js";
import { checked } from "../options.js";
import type { Index, TensorLike } from "../primitives.js";
import { toTensor } from "../tensors.js";
import type { Formats } from "./api.js";

export type * from "./api.js";

/** The functions of wasm/models/number_formats.cpp. Their tensors are flat already. */
interface FormatBindings
  extends
    Pick<Bindings, "readTensor">,
    Omit<Formats, "numberFormats" | "fromPacked" | "setCode" | "flipBit"> {
  numberFormats(): NumberFormat[];
  fromPacked(tensor: object): EncodedTensor;
  withCode(tensor: EncodedTensor, index: Index, code: number): Uint8Array;
  withFlip(tensor: EncodedTensor, index: Index, bit: number): Uint8Array;
}

const OPTIONS = [...EncodeOptions, "shape"];

function checkedBytes(packed: unknown): Uint8Array {
  if (packed instanceof Uint8Array) return packed;
  throw new Error("packed bytes must be a Uint8Array, as in what encode and fromPacked give");
}

function encoded(tensor: EncodedTensor): EncodedTensor {
  checkedBytes((tensor as Partial<EncodedTensor> | undefined)?.packed);
  return tensor;
}

/** Starts one instance of the module. Call it once, and keep the result. */
export async function loadFormats(): Promise<Formats> {
  const call = await instantiate<FormatBindings>();
  const flat = (values: TensorLike, options = {}) => toTensor({ call }, values, options);
  return {
    numberFormats: call.numberFormats(),
    numberFormat: (name) => call.numberFormat(name),
    levelsOf: (format) => call.levelsOf(format),
    encode: (values, options) => call.encode(flat(values, options), checked(options, OPTIONS)),
    fromPacked: (packed, options) =>
      call.fromPacked({ ...checked(options, OPTIONS), packed: checkedBytes(packed) }),
    decode: (tensor) => call.decode(encoded(tensor)),
    unpack: (tensor) => call.unpack(encoded(tensor)),
    setCode: (tensor, index, code) =>
      encoded(tensor).packed.set(call.withCode(tensor, index, code)),
    flipBit: (tensor, index, bit) => encoded(tensor).packed.set(call.withFlip(tensor, index, bit)),
    explainEncode: (values, index, options) =>
      call.explainEncode(flat(values, options), index, checked(options, OPTIONS)),
    explainDecode: (tensor, index) => call.explainDecode(encoded(tensor), index),
    diagnoseEncode: (values, expected, options) =>
      call.diagnoseEncode(flat(values, options), flat(expected), checked(options, OPTIONS)),
    rankFormats: (values) => call.rankFormats(flat(values)),
  };
}
