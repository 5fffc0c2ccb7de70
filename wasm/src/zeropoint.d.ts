/** The glue that Emscripten writes beside zeropoint.wasm. */

interface Hooks {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): object;
  locateFile(): string;
}

export default function createModule(hooks: Hooks): Promise<Record<string, unknown>>;
