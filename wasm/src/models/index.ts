/** The entry point "zeropoint/models": a second WebAssembly module, which reads model files. */

import type { Native } from "../bindings.js";
import { compile, type Compiled, hasRelaxedSimd, start } from "../instance.js";
import { checked } from "../options.js";
import type { Model } from "./api.js";
import type { ModelBindings } from "./bindings.js";
import { modelHandle } from "./handles.js";
import { callback, copyIn, findExternal, inflate, inSteps, sizeOf } from "./host.js";
import type { FileContent, OpenOptions } from "./types.js";

export type * from "./api.js";
export type * from "./types.js";

/** The part of the progress that stands for copying bytes; the rest is for parsing them. */
const COPYING_SHARE = 0.8;

let compiled: Compiled | undefined;

function compileBest(): Promise<Compiled> {
  return hasRelaxedSimd()
    ? compile(
        new URL("../zeropoint-models-relaxed.wasm", import.meta.url),
        () => import("../zeropoint-models-relaxed.js"),
      )
    : compile(
        new URL("../zeropoint-models.wasm", import.meta.url),
        () => import("../zeropoint-models.js"),
      );
}

/**
 * Opens a PyTorch, TorchScript, ONNX, TFLite, safetensors, .npy or .npz file, recognised by its
 * content. Each model has an instance of its own, so disposing of it gives all of its memory back.
 */
export async function openModel(content: FileContent, options?: OpenOptions): Promise<Model> {
  const { onProgress, externalData = {} } = checked(options, ["onProgress", "externalData"]);
  const report = inSteps(onProgress);
  const total = [content, ...Object.values(externalData)].reduce((sum, c) => sum + sizeOf(c), 0);
  let copied = 0;
  const onRead = (bytes: number) => report((COPYING_SHARE * (copied += bytes)) / total);

  compiled ??= await compileBest();
  const call = await start<ModelBindings>(compiled);

  // The files live as long as the instance, so nothing frees them one by one.
  const file = await copyIn(call, content, onRead);
  const externalFiles = new Map<string, Native>();
  for (const [name, data] of Object.entries(externalData)) {
    externalFiles.set(name, await copyIn(call, data, onRead));
  }
  const model = call.open(file, {
    inflate: callback(inflate),
    openExternal: callback((name: string) => findExternal(externalFiles, name)),
    progress: callback((part: number) => report(COPYING_SHARE + (1 - COPYING_SHARE) * part)),
  });
  report(1);
  return modelHandle(call, model);
}
