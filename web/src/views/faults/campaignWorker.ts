import { expose } from "comlink";
import { type FaultCampaign, load } from "zeropoint";
import type { PlannedApi } from "../../work/usePlannedWork";
import { heldOut, quantizeClassifier } from "./classifier";

export interface CampaignPlan {
  bits: number;
  seed: number;
  trials: number;
}

const TRIALS_BETWEEN_REPORTS = 100;

const loading = load();

const api: PlannedApi<CampaignPlan, FaultCampaign> = {
  async run({ bits, seed, trials }, report) {
    const zp = await loading;
    const network = quantizeClassifier(zp, bits);
    let done = 0;
    const onProgress = (fraction: number) => {
      if (++done % TRIALS_BETWEEN_REPORTS === 0) report(fraction);
    };
    try {
      return zp.runFaultCampaign(network, heldOut, { seed, trials, onProgress });
    } finally {
      network.dispose();
    }
  },
};

expose(api);
