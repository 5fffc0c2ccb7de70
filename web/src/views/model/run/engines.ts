/** The engines that the page offers, by the titles that it gives them. */
const TITLES: Record<string, string> = {
  tflite: "TFLite Micro",
  litert: "LiteRT’s default",
  "litert-reference": "LiteRT’s reference kernels",
  onnxruntime: "ONNX Runtime",
  fbgemm: "PyTorch fbgemm",
  x86: "PyTorch x86",
  "x86-vnni": "PyTorch x86 with VNNI",
  onednn: "PyTorch onednn",
  qnnpack: "PyTorch qnnpack",
};

export const ENGINES = Object.entries(TITLES).map(([value, title]) => ({ value, title }));

export const titleOfEngine = (name: string): string => TITLES[name] ?? name;
