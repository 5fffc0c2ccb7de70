/** Runs a campaign in parts, so that the page has its finished trials whenever it is cancelled. */

import type { Campaign, CampaignReport, FaultOptions } from "zeropoint/models";
import { onExample } from "./exampleInputs";
import type { OpenModel } from "./OpenModel";
import { type SampleData, tensorsOf } from "./samples";

const LEAST_PART_MS = 300;

export interface CampaignRequest {
  options: FaultOptions;
  /** Without any, an example runs. */
  data: readonly SampleData[];
}

export interface CampaignPart {
  report: CampaignReport;
  trialsCsv: string;
  summaryCsv: string;
}

let running: { campaign: Campaign; reportMs: number } | undefined;

export async function startCampaign(open: OpenModel, { options, data }: CampaignRequest) {
  running?.campaign.dispose();
  running = undefined;
  const campaign =
    data.length > 0
      ? open.model.campaign(await tensorsOf(data), options)
      : onExample(open.graphAsRun(options.order), (inputs) => open.model.campaign(inputs, options));
  running = { campaign, reportMs: 0 };
}

export function advanceCampaign(): CampaignPart {
  if (!running) throw new Error("no campaign has started");
  const { campaign } = running;
  // A report grows with its trials, and must stay a small share of the work.
  const end = performance.now() + Math.max(LEAST_PART_MS, 10 * running.reportMs);
  while (!campaign.run({ most: 1 }) && performance.now() < end);
  const start = performance.now();
  const part = {
    report: campaign.report(),
    trialsCsv: campaign.trialsAsCsv(),
    summaryCsv: campaign.summaryAsCsv(),
  };
  running.reportMs = performance.now() - start;
  return part;
}
