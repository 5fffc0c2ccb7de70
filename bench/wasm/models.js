// Whole models through each library's JavaScript API. The same code runs in Node and in a page.

import { openModel } from "../../build/js/models/index.js";
import { rates, requireExact } from "./timing.js";

const SHAPE = [1, 3, 224, 224];

/** `read(name)` gives an ArrayBuffer of one of the files that compare.py wrote. */
export async function measureRows(host, ort, read) {
  ort.env.wasm.numThreads = 1;
  const values = new Float32Array(await read("image.input"));
  const image = new ort.Tensor(values, SHAPE);
  const rows = [];
  for (const name of ["resnet18", "mobilenet_v2"]) {
    const file = new Uint8Array(await read(`${name}.onnx`));
    const model = await openModel(file);
    const session = model.session({ like: "onnxruntime" });
    const peer = await ort.InferenceSession.create(file, { executionProviders: ["wasm"] });
    const runs = {
      zeropoint: () => session.run({ shape: SHAPE, values }).outputs[0].values,
      "ORT Web": async () => Object.values(await peer.run({ image }))[0].data,
    };
    const expected = new Float32Array(await read(`${name}.expected`));
    // ONNX Runtime Web rounds otherwise than the native engine that we follow, so it is no reference.
    requireExact(runs.zeropoint(), expected, name);
    const { kernel } = model.session({ timeLayers: true }).run({ shape: SHAPE, values }).profile;
    rows.push({
      case: `wasm model ${host}`,
      shape: name,
      unit: "runs/s",

      rates: await rates(runs, 1e9),
      kernel,
    });
    model.dispose();
  }
  return rows;
}
