import { download } from "../../components/download";
import { indexOf } from "../../drawing/shape";
import type { CampaignPlan, Findings } from "./campaignWorker";
import { heldOut } from "./classifier";

const HEADER =
  "bits,seed,layer,output,input,bit,old_code,new_code,correct,total,accuracy,baseline_accuracy,changed";

/** One row for each trial, with the layers numbered as on the page. */
export function saveCsv({ bits, seed }: CampaignPlan, { baseline, trials }: Findings) {
  const total = heldOut.labels.length;
  const rows = trials.map(({ layer, index, bit, oldCode, newCode, accuracy, changed }) => {
    const flip = [layer.number, ...indexOf(layer.shape, index), bit, oldCode, newCode];
    const outcome = [Math.round(accuracy * total), total, accuracy, baseline, changed];
    return [bits, seed, ...flip, ...outcome].join();
  });
  const file = new Blob([`${[HEADER, ...rows].join("\n")}\n`], { type: "text/csv" });
  download(file, `faults-${bits}-bits-seed-${seed}.csv`);
}
