import { readRule } from "../../form/readOptions";
import { remembered } from "../../work/jobs";
import type { Operation } from "./operation";
import { readConvolution } from "./readConvolution";
import { readDynamicLinear } from "./readDynamicLinear";
import type { Reader } from "./readOperands";
import { readProduct } from "./readProduct";

const READERS = { matmul: readProduct, dynamic: readDynamicLinear, conv2d: readConvolution };

export const readOperation = remembered((read: Reader): Operation => {
  const op = read.choice("op", ["matmul", "dynamic", "conv2d"]);
  return READERS[op](read, readRule(read), read.flag("saturate_pairs"));
});
