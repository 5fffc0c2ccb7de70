/** Chooses and starts the main WebAssembly module. */

import type { Bindings } from "./bindings.js";
import { compile, type Compiled, hasRelaxedSimd, start } from "./instance.js";

let compiled: Compiled | undefined;

function compileBest(): Promise<Compiled> {
  return hasRelaxedSimd()
    ? compile(
        new URL("./zeropoint-relaxed.wasm", import.meta.url),
        () => import("./zeropoint-relaxed.js"),
      )
    : compile(new URL("./zeropoint.wasm", import.meta.url), () => import("./zeropoint.js"));
}

export async function instantiate(): Promise<Bindings> {
  return start((compiled ??= await compileBest()));
}
