import type { Formats } from "zeropoint/formats";

let loading: Promise<Formats> | undefined;

/** The view and its lessons share one instance, whose code is fetched when one first asks. */
export function sharedFormats(): Promise<Formats> {
  return (loading ??= import("zeropoint/formats").then(({ loadFormats }) => loadFormats()));
}
