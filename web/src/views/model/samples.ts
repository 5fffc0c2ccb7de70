/** The files that come with the site. */

export const SAMPLES = {
  convnet: "convnet.pt",
  mlp: "mlp.pt",
  digits: "digits.tflite",
  "digits-float": "digits-float.onnx",
  gguf: "tiny.gguf",
};

export type Sample = keyof typeof SAMPLES;

export function addressOf(file: string): string {
  return new URL(`samples/${file}`, document.baseURI).href;
}

export async function fetchSample(address: string): Promise<Blob> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.blob();
}

/** The text of the input that goes with the sample `digits`. */
export async function fetchSeven(): Promise<string> {
  return (await fetchSample(addressOf("seven.csv"))).text();
}
