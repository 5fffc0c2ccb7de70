import type { Zeropoint } from "zeropoint";
import type { LayerExample, Snippet, TensorExample } from "../example";
import { Listing } from "../Listing";
import { findEngine, writeOnEngine } from "./engines";
import { writeFake } from "./fake";
import { NoPyTorch, print, PYTHON } from "./python";
import { writeRescaling } from "./rescale";
import { writeSums } from "./sums";
import { writeTensor } from "./tensor";

export function writePyTorch(zp: Zeropoint, example: TensorExample | LayerExample): Snippet {
  const listing = new Listing(zp, PYTHON);
  listing.add("import torch", "");
  try {
    if (example.kind !== "tensor") writeLayer(listing, example);
    else if (example.faked) writeFake(listing, example, example.faked);
    else writeTensor(listing, example);
  } catch (error) {
    if (error instanceof NoPyTorch)
      return { refusal: `There is no PyTorch for this. ${error.message}` };
    throw error;
  }
  return listing.snippet();
}

function writeLayer(listing: Listing, example: LayerExample) {
  if (example.kind === "product") {
    writeSums(listing, example);
    listing.add("");
    print(listing, "acc", example.result);
    return;
  }
  const engine = findEngine(listing.zp, example);
  if (typeof engine !== "string") {
    writeOnEngine(listing, example, engine);
    return;
  }
  if (example.kind === "dynamic") {
    throw new NoPyTorch(`${engine}, and a dynamic Linear is too long to write out.`);
  }
  listing.add(`# ${engine},`, "# so the arithmetic is written out.", "");
  writeSums(listing, example);
  writeRescaling(listing, example);
  listing.add("");
  print(listing, example.kind === "conv2d" ? "y.movedim(-1, 1)" : "y", example.result);
}
