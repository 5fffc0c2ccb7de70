/** The other things that can be done with a quantized tensor. */

import type { DType, QuantizedTensor } from "zeropoint";
import { attempt } from "../../core";
import type { FieldReader } from "../../form/FieldReader";
import type { TensorField } from "./fields";
import { pictureOf, readStored } from "./readStored";

const MOST_BYTES_SHOWN = 128;

export function readTools(read: FieldReader<TensorField>) {
  const { zp } = read;
  const { data, tensor, rule } = readStored(read);
  const twin = (tensor.dtype.startsWith("u") ? tensor.dtype.slice(1) : `u${tensor.dtype}`) as DType;
  return {
    fake: attempt(() => pictureOf(data.shape, zp.fakeQuantize(data, { ...tensor, ...rule }))),
    converted: attempt(() => withPicture(zp.convert(tensor, twin))),
    packed: attempt(() => {
      const bytes = zp.packCodes(tensor);
      return { first: bytes.slice(0, MOST_BYTES_SHOWN), count: bytes.length };
    }),
  };
}

export function readMultiplied(read: FieldReader<TensorField>) {
  const { tensor } = readStored(read);
  const constant = read.optionalNumber("times") ?? 2;
  return withPicture(read.blame("times", () => read.zp.multiply(tensor, constant)));
}

function withPicture(tensor: QuantizedTensor) {
  return { tensor, picture: pictureOf(tensor.shape, tensor.codes) };
}
