import { expose } from "comlink";
import { load, type QuantizedNetwork } from "zeropoint";
import { type CampaignReport, openModel } from "zeropoint/models";
import { withHandle } from "../../core";
import { flatIndex } from "../../drawing/shape";
import type { PlannedApi } from "../../work/usePlannedWork";
import { ENGINE, heldOut, layerAt, quantizeClassifier } from "./classifier";
import { modelOf } from "./classifierModel";
import type { Flip } from "./flips";

export interface CampaignPlan {
  bits: number;
  seed: number;
  trials: number;
}

export interface Trial extends Flip {
  oldCode: number;
  newCode: number;
  accuracy: number;
  /** The answers that are not those of the sound network. */
  changed: number;
}

/** The trials of one bit position in one layer. */
export interface Summary {
  trials: number;
  exhaustive: boolean;
  meanAccuracy: number;
  worst: Trial;
}

export interface Findings {
  baseline: number;
  trials: Trial[];
  summaries: Summary[];
}

const TRIALS_BETWEEN_REPORTS = 100;

const loading = load();

function findingsOf(report: CampaignReport, network: QuantizedNetwork): Findings {
  const trials = report.trials.map((trial): Trial => {
    const layer = layerAt(parseInt(trial.tensor ?? ""));
    const [index, bit] = [flatIndex(layer.shape, trial.index ?? []), trial.bit ?? 0];
    const flipped = () => {
      network.flipWeightBit(layer.position, index, bit);
      return network.weight(layer.position).codes[index] ?? NaN;
    };
    return {
      ...{ layer, index, bit, newCode: flipped(), oldCode: flipped() },
      accuracy: trial.accuracy ?? NaN,
      changed: trial.changedPredictions ?? NaN,
    };
  });
  let end = 0;
  const summaries = report.summary.map(({ trials: count, exhaustive, accuracy }) => ({
    trials: count,
    exhaustive,
    meanAccuracy: accuracy?.mean ?? NaN,
    worst: trials.slice(end, (end += count)).reduce((a, b) => (b.accuracy < a.accuracy ? b : a)),
  }));
  return { baseline: report.baselineAccuracy ?? NaN, trials, summaries };
}

const api: PlannedApi<CampaignPlan, Findings> = {
  async run({ bits, seed, trials }, report) {
    const zp = await loading;
    let done = 0;
    const onProgress = (fraction: number) => {
      if (++done % TRIALS_BETWEEN_REPORTS === 0) report(fraction);
    };
    const options = { like: ENGINE, labels: heldOut.labels, seed, trials, combine: 0, onProgress };
    const network = quantizeClassifier(zp, bits);
    try {
      const { file, order } = modelOf(network);
      const found = withHandle(await openModel(file), (model) =>
        model.faults(heldOut.inputs, { ...options, order, weightBits: bits }),
      );
      return findingsOf(found, network);
    } finally {
      network.dispose();
    }
  },
};

expose(api);
