// A Vite app: npm install vite zeropoint.tgz && npx vite

import { load } from "zeropoint";
import { openModel } from "zeropoint/models";

/** Shows in one element what `answer` makes of another, now and whenever that changes. */
function connect(from: string, to: string, answer: (input: HTMLInputElement) => Promise<string>) {
  const input = document.getElementById(from) as HTMLInputElement;
  const output = document.getElementById(to) as HTMLOutputElement;
  const update = async () => (output.value = await answer(input).catch(String));
  input.addEventListener("input", () => void update());
  void update();
}

const loading = load();

connect("values", "codes", async ({ value }) => {
  const zp = await loading;
  return zp.quantize(zp.readTensor(value), { scale: 0.1, zeroPoint: 10 }).codes.join(", ");
});

connect("model", "layers", async ({ files }) => {
  if (!files?.[0]) return "";
  const model = await openModel(files[0]);
  const names = model.layers.map((layer) => layer.name);
  model.dispose();
  return names.join(", ");
});
