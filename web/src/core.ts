/** The page's access to the WebAssembly core, which computes every number shown. */

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Handle, RuleInfo, Zeropoint } from "zeropoint";

export const CoreContext = createContext<Zeropoint | null>(null);

export function useCore(): Zeropoint {
  const zp = useContext(CoreContext);
  if (!zp) throw new Error("The core is not loaded.");
  return zp;
}

/** Names what the core needs and this browser lacks, by validating the smallest module with each. */
export function missingFeature(): string | undefined {
  if (typeof WebAssembly !== "object") return "WebAssembly";
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const oneFunction = [3, 2, 1, 0];
  const accepts = (type: number[], body: number[]) =>
    WebAssembly.validate(Uint8Array.of(...header, ...type, ...oneFunction, ...body));

  const typeReturningV128 = [1, 5, 1, 0x60, 0, 1, 0x7b];
  const bodySplattingZero = [10, 8, 1, 6, 0, 0x41, 0, 0xfd, 0x0f, 0x0b];
  if (!accepts(typeReturningV128, bodySplattingZero)) return "WebAssembly SIMD";

  const typeReturningNothing = [1, 4, 1, 0x60, 0, 0];
  const bodyCatchingAll = [10, 8, 1, 6, 0, 0x06, 0x40, 0x19, 0x0b, 0x0b];
  if (!accepts(typeReturningNothing, bodyCatchingAll)) return "WebAssembly exception handling";
  return undefined;
}

/** Uses a handle once and frees it, whatever happens. */
export function withHandle<H extends Handle, Result>(handle: H, use: (handle: H) => Result) {
  try {
    return use(handle);
  } finally {
    handle.dispose();
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export type Attempt<Value> = { ok: true; value: Value } | { ok: false; message: string };

/** Makes a call that the core may refuse, where the refusal is itself worth showing. */
export function attempt<Value>(compute: () => Value): Attempt<Value> {
  try {
    return { ok: true, value: compute() };
  } catch (error) {
    return { ok: false, message: messageOf(error) };
  }
}

export function titleOfRule(zp: Zeropoint, name: string): string {
  return zp.rules.find((rule) => rule.name === name)?.title ?? name;
}

/** What a rule does. Without a name, it is the core's default. */
export function ruleNamed(zp: Zeropoint, name?: string): RuleInfo {
  const rule = zp.rules.find((each) => name === undefined || each.name === name);
  if (!rule) throw new Error(`There is no rule called “${name}”.`);
  return rule;
}
