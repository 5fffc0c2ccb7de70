/** Takes labelled inputs and a campaign's callback into wasm. */

import type { Core, Native, NativeLabelled } from "./bindings.js";
import * as Fields from "./fields.js";
import { checked } from "./options.js";
import { toTensor } from "./tensors.js";
import type { CampaignOptions, FaultCampaign, LabelledInputs } from "./types.js";

export function toLabelled(core: Core, data: LabelledInputs): NativeLabelled {
  const { inputs, labels } = checked(data, Fields.LabelledInputs);
  if (inputs === undefined || labels === undefined) {
    throw new Error("the data needs both inputs and labels");
  }
  return { inputs: toTensor(core, inputs), labels: toTensor(core, labels) };
}

export function runFaultCampaign(
  core: Core,
  network: Native,
  data: LabelledInputs,
  options: CampaignOptions | undefined,
): FaultCampaign {
  const { onProgress, ...own } = checked(options, Fields.CampaignOptions);
  if (onProgress && typeof onProgress !== "function") {
    throw new Error(`got ${String(onProgress)} where onProgress needs a function`);
  }
  // An exception must not pass through wasm, which would not restore its stack.
  const thrown: unknown[] = [];
  function report(fraction: number): boolean {
    try {
      if (onProgress) onProgress(fraction);
    } catch (error) {
      thrown.push(error);
    }
    return thrown.length === 0;
  }
  try {
    const labelled = toLabelled(core, data);
    return core.call.runFaultCampaign(core.context, network, labelled, { ...own, report });
  } catch (error) {
    throw thrown.length > 0 ? thrown[0] : error;
  }
}
