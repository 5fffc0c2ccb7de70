/** Fetches, compiles and instantiates a WebAssembly module, alike in Node and in browsers. */

import type createModule from "./zeropoint.js";

const HEADER = [0, 97, 115, 109, 1, 0, 0, 0];
// One function type, which takes a v128 and returns one.
const SIMD_TYPE = [1, 6, 1, 96, 1, 123, 1, 123];

export interface Compiled {
  module: WebAssembly.Module;
  create: typeof createModule;
}

/** Whether the engine takes a module with a SIMD function type, followed by these sections. */
function acceptsSimd(...sections: number[]): boolean {
  return (
    typeof WebAssembly !== "undefined" &&
    WebAssembly.validate(Uint8Array.of(...HEADER, ...SIMD_TYPE, ...sections))
  );
}

// One function, which applies i16x8.relaxed_dot_i8x16_i7x16_s to its argument.
const RELAXED_FUNCTION = [3, 2, 1, 0, 10, 11, 1, 9, 0, 32, 0, 32, 0, 253, 146, 2, 11];

/** An engine refuses a module with any instruction that it lacks, so each has two builds. */
export function hasRelaxedSimd(): boolean {
  return acceptsSimd(...RELAXED_FUNCTION);
}

async function readModule(url: URL): Promise<BufferSource> {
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

export async function compile(
  url: URL,
  importGlue: () => Promise<{ default: typeof createModule }>,
): Promise<Compiled> {
  if (!acceptsSimd()) {
    throw new Error(
      "zeropoint needs WebAssembly SIMD, which is missing here: " +
        "use Chrome 95, Firefox 100, Safari 16.4 or later",
    );
  }
  const [bytes, { default: create }] = await Promise.all([readModule(url), importGlue()]);
  return { module: await WebAssembly.compile(bytes), create };
}

/** The bindings return their errors. This throws them. */
function throwing<Bindings>(exported: Record<string, unknown>): Bindings {
  const bindings: Record<string, unknown> = {};
  for (const [name, binding] of Object.entries(exported)) {
    if (typeof binding === "function") {
      bindings[name] = (...args: unknown[]): unknown => {
        const result: unknown = binding(...args);
        if (result instanceof Error) {
          throw new Error(result.message);
        }
        return result;
      };
    }
  }
  return bindings as Bindings;
}

/** A new instance, with a memory of its own. */
export function start<Bindings>({ module, create }: Compiled): Promise<Bindings> {
  return new Promise((resolve, reject) => {
    create({
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(module, imports).then(
          (instance) => receive(instance, module),
          reject,
        );
        return {};
      },
      locateFile: () => "zeropoint.wasm",
    }).then((exported) => resolve(throwing<Bindings>(exported)), reject);
  });
}
