import type { FaultCampaign } from "zeropoint";
import { indexOf } from "../../drawing/shape";
import type { CampaignPlan } from "./campaignWorker";
import { layerAt } from "./classifier";

const HEADER =
  "bits,seed,layer,output,input,bit,old_code,new_code,correct,total,accuracy,baseline_accuracy,changed";

/** One row for each trial, with the layers numbered as on the page. */
function toCsv({ bits, seed }: CampaignPlan, { baseline, trials }: FaultCampaign): string {
  const rows = trials.map((trial) => {
    const layer = layerAt(trial.layer);
    const { correct, total, fraction } = trial.accuracy;
    const flip = [layer.number, ...indexOf(layer.shape, trial.index), trial.bit];
    const codes = [trial.oldCode, trial.newCode];
    const outcome = [correct, total, fraction, baseline.fraction, trial.changed];
    return [bits, seed, ...flip, ...codes, ...outcome].join();
  });
  return `${[HEADER, ...rows].join("\n")}\n`;
}

/** Some browsers read the address only after the click has returned. */
const DOWNLOAD_PATIENCE_MS = 10_000;

export function saveCsv(plan: CampaignPlan, campaign: FaultCampaign) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([toCsv(plan, campaign)], { type: "text/csv" }));
  link.download = `faults-${plan.bits}-bits-seed-${plan.seed}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_PATIENCE_MS);
}
