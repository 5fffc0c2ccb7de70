/** Fetches, compiles and instantiates the WebAssembly module, alike in Node and in browsers. */

import type { Bindings } from "./bindings.js";
import createModule from "./zeropoint.js";

// The smallest module that uses a SIMD type: a function type that returns v128.
const SIMD_PROBE = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123);

let compiled: WebAssembly.Module | undefined;

async function readModule(): Promise<BufferSource> {
  const url = new URL("./zeropoint.wasm", import.meta.url);
  if (url.protocol === "file:" && typeof process !== "undefined") {
    // Unlike an import, this is not something that a bundler tries to resolve.
    return process.getBuiltinModule("node:fs").promises.readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`cannot load ${url.href}: the server answered ${response.status}`);
  }
  return response.arrayBuffer();
}

/** A misspelt option would otherwise be ignored, and `zero_point` is the likeliest by far. */
function refuseSnakeCase(argument: unknown): void {
  if (argument?.constructor !== Object) {
    return;
  }
  for (const key of Object.keys(argument)) {
    if (key.includes("_")) {
      const camelCase = key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
      throw new Error(`unknown option "${key}": in JavaScript it is written ${camelCase}`);
    }
  }
}

/** The bindings return their errors. This throws them. */
function throwing(exported: Record<string, unknown>): Bindings {
  const bindings: Record<string, unknown> = {};
  for (const [name, binding] of Object.entries(exported)) {
    if (typeof binding === "function") {
      bindings[name] = (...args: unknown[]): unknown => {
        args.forEach(refuseSnakeCase);
        const result: unknown = binding(...args);
        if (result instanceof Error) {
          throw new Error(result.message);
        }
        return result;
      };
    }
  }
  return bindings as unknown as Bindings;
}

export async function instantiate(): Promise<Bindings> {
  if (typeof WebAssembly === "undefined" || !WebAssembly.validate(SIMD_PROBE)) {
    throw new Error(
      "zeropoint needs WebAssembly SIMD, which is missing here: " +
        "use Chrome 95, Firefox 100, Safari 16.4 or later",
    );
  }
  const module = (compiled ??= await WebAssembly.compile(await readModule()));
  return new Promise((resolve, reject) => {
    createModule({
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(module, imports).then(
          (instance) => receive(instance, module),
          reject,
        );
        return {};
      },
      locateFile: () => "zeropoint.wasm",
    }).then((exported) => resolve(throwing(exported)), reject);
  });
}
