/** Fake quantization of one value in PyTorch. */

import { ruleNamed } from "../../core";
import type { TensorExample } from "../example";
import { enclose, type Listing } from "../Listing";
import { NoPyTorch, print, PYTHON, tensorOf, vectorOf } from "./python";
import { isNative, isTame, restoredOf, writeCodes, writeGrid } from "./quantize";

export function writeFake(listing: Listing, example: TensorExample, faked: Float32Array) {
  const { data, tensor } = example;
  const obstacle = obstacleToFake(listing, example);
  listing.add(`x = ${tensorOf(listing, "x", data, "float32")}`, "");
  if (!obstacle) {
    writeOperator(listing, example);
  } else if (tensor.floatZeroPoint) {
    throw new NoPyTorch(`${obstacle}, and a float zero point is not written out.`);
  } else {
    listing.add(`# ${obstacle},`, "# so the arithmetic is written out.");
    writeGrid(listing, "x", tensor);
    writeCodes(listing, "x", data, tensor, example.rule);
    listing.add(`y = ${restoredOf(listing.zp, "x", tensor, example.rule)}`);
  }
  listing.add("");
  print(listing, "y", faked);
}

function obstacleToFake({ zp }: Listing, { data, tensor, rule }: TensorExample) {
  const info = ruleNamed(zp, rule.like);
  if (!isNative(zp, info)) return `PyTorch's fake quantization does not compute like ${info.title}`;
  if (tensor.floatZeroPoint && rule.unfused) return "PyTorch's own builds fuse";
  if (tensor.dtype === "int32") return "PyTorch's fake quantization cannot hold every int32";
  if (!isTame(data, tensor)) return "PyTorch does not saturate reliably on NaN and huge values";
  return undefined;
}

function writeOperator(listing: Listing, { tensor }: TensorExample) {
  const [scale, zeroPoint] = [Number(tensor.scale), Number(tensor.zeroPoint)];
  const { floatZeroPoint, clampMin, clampMax } = tensor;
  const grid = floatZeroPoint
    ? [
        vectorOf(listing, "scale", [scale], "float32"),
        vectorOf(listing, "z", [zeroPoint], "float32"),
        "0",
      ]
    : [listing.number(scale, "float64"), String(zeroPoint)];
  const call = `torch.fake_quantize_per_${floatZeroPoint ? "channel" : "tensor"}_affine(`;
  listing.add(
    floatZeroPoint && "# Only the per-channel operator takes a float zero point.",
    `y = ${enclose(call, ["x", ...grid, String(clampMin), String(clampMax)], ")", PYTHON.indent)}`,
  );
}
