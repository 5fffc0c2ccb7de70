import type { Zeropoint } from "zeropoint";
import { titleOfRule } from "../../../core";

/** The engines that the page offers, by the titles that it gives them. */
const TITLES: Record<string, string> = {
  tflite: "TFLite Micro",
  litert: "LiteRT’s default XNNPACK",
  "litert-reference": "LiteRT’s reference kernels",
  onnxruntime: "ONNX Runtime",
  fbgemm: "PyTorch fbgemm",
  x86: "PyTorch x86",
  "x86-vnni": "PyTorch x86 with VNNI",
  onednn: "PyTorch onednn",
  qnnpack: "PyTorch qnnpack",
};

export const ENGINES = Object.entries(TITLES).map(([value, title]) => ({ value, title }));

/** A diagnosis may choose a rarer engine, which is named after its rule. */
export function titleOfEngine(zp: Zeropoint, name: string): string {
  return TITLES[name] ?? titleOfRule(zp, name);
}
