import type { Model } from "zeropoint/models";
import { withHandle } from "../../core";
import { addressOf, type Sample, SAMPLES } from "../model/samples";
import { toFields } from "./examples";
import type { Scene } from "./script";

/** Takes what a lesson needs from one of the Model view's files. The readers load only now. */
export async function readSample<Facts>(sample: Sample, read: (model: Model) => Facts) {
  const [{ openModel }, response] = await Promise.all([
    import("zeropoint/models"),
    fetch(addressOf(SAMPLES[sample])),
  ]);
  if (!response.ok)
    throw new Error(`${SAMPLES[sample]} did not arrive (status ${response.status}).`);
  return withHandle(await openModel(await response.arrayBuffer()), read);
}

export function sampleScene(sample: Sample, part: string, options: object = {}): Scene {
  return { view: "model", fields: toFields({ sample, ...options }), part };
}
