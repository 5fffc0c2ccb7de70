import type { LoadOptions, Zeropoint } from "./api.js";
import { layerCalls } from "./layerCalls.js";
import { instantiate } from "./module.js";
import { checked } from "./options.js";
import { tensorCalls } from "./tensorCalls.js";

export type * from "./api.js";
export type * from "./types.js";

/** Starts one instance of the WebAssembly module. Call it once, and keep the result. */
export async function load(options?: LoadOptions): Promise<Zeropoint> {
  const { kernel = "" } = checked(options, ["kernel"]);
  const call = await instantiate();
  const core = { call, context: call.makeContext(kernel) };
  return { ...call.describe(core.context), ...tensorCalls(core), ...layerCalls(core) };
}
