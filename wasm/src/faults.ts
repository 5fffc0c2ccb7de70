/** Takes labelled inputs into wasm, and a campaign's rows of numbers out of it. */

import type { Core, Native, NativeCampaign, NativeLabelled } from "./bindings.js";
import type { CampaignOptions, FaultCampaign, LabelledInputs } from "./faultTypes.js";
import { CAMPAIGN, checked, LABELLED } from "./options.js";
import { toTensor } from "./tensors.js";

const TRIAL = [
  "layer",
  "index",
  "bit",
  "oldCode",
  "newCode",
  "changed",
  "correct",
  "total",
  "fraction",
] as const;
const SUMMARY = [
  "layer",
  "bit",
  "trials",
  "exhaustive",
  "meanAccuracy",
  "worstAccuracy",
  "worstIndex",
] as const;

export function toLabelled(core: Core, data: LabelledInputs): NativeLabelled {
  const { inputs, labels } = checked(data, LABELLED);
  if (inputs === undefined || labels === undefined) {
    throw new Error("the data needs both inputs and labels");
  }
  return { inputs: toTensor(core, inputs), labels: toTensor(core, labels) };
}

function namedRows<Name extends string>(numbers: Float64Array, names: readonly Name[]) {
  return Array.from({ length: numbers.length / names.length }, (_, row) => {
    const entries = names.map((name, column) => [name, numbers[row * names.length + column]]);
    return Object.fromEntries(entries) as Record<Name, number>;
  });
}

function toCampaign({ baseline, trials, summaries }: NativeCampaign): FaultCampaign {
  return {
    baseline,
    trials: namedRows(trials, TRIAL).map(({ correct, total, fraction, ...flip }) => ({
      ...flip,
      accuracy: { correct, total, fraction },
    })),
    summaries: namedRows(summaries, SUMMARY).map((summary) => ({
      ...summary,
      exhaustive: summary.exhaustive === 1,
    })),
  };
}

export function runFaultCampaign(
  core: Core,
  network: Native,
  data: LabelledInputs,
  options: CampaignOptions | undefined,
): FaultCampaign {
  const { onProgress, ...own } = checked(options, CAMPAIGN);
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
    return toCampaign(
      core.call.runFaultCampaign(core.context, network, labelled, { ...own, report }),
    );
  } catch (error) {
    throw thrown.length > 0 ? thrown[0] : error;
  }
}
