import { readRule } from "../../form/readOptions";
import type { Operation } from "./operation";
import { readConvolution } from "./readConvolution";
import { readDynamicLinear } from "./readDynamicLinear";
import type { Reader } from "./readOperands";
import { readProduct } from "./readProduct";

const READERS = { matmul: readProduct, dynamic: readDynamicLinear, conv2d: readConvolution };

export function readOperation(read: Reader): Operation {
  const op = read.choice("op", ["matmul", "dynamic", "conv2d"]);
  return READERS[op](read, readRule(read), read.flag("saturate_pairs"));
}
