/** Faults in whole models. */
import { FaultOptions } from "../fields.js";
import { checked } from "../options.js";
import type { Campaign, Model } from "./api.js";
import { Held } from "./held.js";
import { callback, inSteps } from "./host.js";
import { toNatives } from "./session.js";

function campaignHandle(held: Held): Campaign {
  return {
    run(options) {
      const { onProgress, most } = checked(options, ["onProgress", "most"]);
      return held.call.runTrials(held.native, callback(inSteps(onProgress)), most);
    },
    report: () => held.call.campaignReport(held.native),
    trialsAsCsv: () => held.call.trialsAsCsv(held.native),
    summaryAsCsv: () => held.call.summaryAsCsv(held.native),
    dispose: () => held.dispose(),
  };
}

export function campaignMethods(model: Held): Pick<Model, "campaign" | "faults"> {
  const campaign: Model["campaign"] = (inputs, options) => {
    const given = checked(options, FaultOptions);
    const native = model.call.campaign(model.native, toNatives(model, inputs), given);
    return campaignHandle(new Held(model.call, native));
  };
  return {
    campaign,
    faults(inputs, options) {
      const { onProgress, ...rest } = checked(options, [...FaultOptions, "onProgress"]);
      const whole = campaign(inputs, rest);
      try {
        whole.run(onProgress && { onProgress });
        return whole.report();
      } finally {
        whole.dispose();
      }
    },
  };
}
