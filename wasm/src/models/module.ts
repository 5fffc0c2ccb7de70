/** Chooses and starts the WebAssembly module of the readers and the number formats. */

import { compile, type Compiled, hasRelaxedSimd, start } from "../instance.js";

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

export async function instantiate<Bindings>(): Promise<Bindings> {
  return start((compiled ??= await compileBest()));
}
