/** Chooses and starts the main WebAssembly module. */

import type { Bindings } from "./bindings.js";
import { acceptsSimd, compile, type Compiled, start } from "./instance.js";

// One function, which applies i16x8.relaxed_dot_i8x16_i7x16_s to its argument.
const RELAXED_FUNCTION = [3, 2, 1, 0, 10, 11, 1, 9, 0, 32, 0, 32, 0, 253, 146, 2, 11];

let compiled: Compiled | undefined;

/** An engine refuses a module with any instruction that it lacks, so there are two to choose from. */
function compileBest(): Promise<Compiled> {
  return acceptsSimd(...RELAXED_FUNCTION)
    ? compile(
        new URL("./zeropoint-relaxed.wasm", import.meta.url),
        () => import("./zeropoint-relaxed.js"),
      )
    : compile(new URL("./zeropoint.wasm", import.meta.url), () => import("./zeropoint.js"));
}

export async function instantiate(): Promise<Bindings> {
  return start((compiled ??= await compileBest()));
}
