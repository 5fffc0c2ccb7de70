/** The entry point "zeropoint/models": a second WebAssembly module, which reads model files. */

import type { Native } from "../bindings.js";
import { PackingOptions } from "../fields.js";
import { checked } from "../options.js";
import type { Model } from "./api.js";
import type { Host, ModelBindings } from "./bindings.js";
import { modelHandle } from "./handles.js";
import { callback, copyIn, findExternal, inflate, inSteps, sizeOf } from "./host.js";
import { instantiate } from "./module.js";
import { slicesOf } from "./slices.js";
import type { FileContent, FileSlices, OpenOptions } from "./types.js";

export type * from "./api.js";
export type * from "./types.js";

/** The part of the progress that stands for copying bytes; the rest is for parsing them. */
const COPYING_SHARE = 0.8;

/**
 * Opens a PyTorch, TorchScript, .pt2, ONNX, TFLite, GGUF, safetensors, .npy or .npz file, recognised
 * by its content. Each model has an instance of its own, so disposing of it gives all of its memory
 * back. In a worker, a large Blob of GGUF or safetensors is read in slices, as they are needed.
 */
export async function openModel(
  content: FileContent | FileSlices,
  options?: OpenOptions,
): Promise<Model> {
  const {
    onProgress,
    externalData = {},
    ...packing
  } = checked(options, ["onProgress", "externalData", ...PackingOptions]);
  const slices = await slicesOf(content);
  const report = inSteps(onProgress);
  const total = [
    ...(slices ? [] : [content as FileContent]),
    ...Object.values(externalData),
  ].reduce((sum, c) => sum + sizeOf(c), 0);
  let copied = 0;
  const onRead = (bytes: number) => report((COPYING_SHARE * (copied += bytes)) / total);

  const call = await instantiate<ModelBindings>();

  // The files live as long as the instance, so nothing frees them one by one.
  const file = slices ?? (await copyIn(call, content as FileContent, onRead));
  const externalFiles = new Map<string, Native>();
  for (const [name, data] of Object.entries(externalData)) {
    externalFiles.set(name, await copyIn(call, data, onRead));
  }
  const host: Host = {
    packing,
    inflate: callback(inflate),
    openExternal: callback((name: string) => findExternal(externalFiles, name)),
    progress: callback((part: number) => report(COPYING_SHARE + (1 - COPYING_SHARE) * part)),
  };
  const model = slices
    ? call.openSlices(
        slices.size,
        callback((offset, slice) => void slices.read(offset, slice)),
        host,
      )
    : call.open(file as Native, host);
  report(1);
  return modelHandle(call, model);
}
