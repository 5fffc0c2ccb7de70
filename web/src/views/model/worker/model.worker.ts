/** All work on a model, off the page's thread. */

import { expose, transfer } from "comlink";
import type { Tensor } from "zeropoint";
import type {
  ExportOptions,
  Model,
  ModelDescription,
  QuantizeModelOptions,
  Sink,
} from "zeropoint/models";
import type { ReportProgress } from "../../../work/useWorker";
import { identityOf } from "../source";
import { advanceCampaign, startCampaign } from "./campaigns";
import { layOut } from "./layout";
import { type ModelState, OpenModel } from "./OpenModel";
import { keptRun, run, type RunRequest, trace } from "./runs";
import { type SampleData, tensorsOf } from "./samples";
import { channels, excerpt, neighbourhood, summary, thumbnail } from "./stored";
import { activation, runWhole, traceActivation } from "./wholeRuns";

let current: OpenModel | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Jobs take turns, since opening a file waits. A file that fails leaves the last one open. */
function enter<Result>(
  { source, edits }: ModelState,
  work: (open: OpenModel) => Result,
  report?: ReportProgress,
): Promise<Result> {
  const result = queue.then(async () => {
    if (current?.key !== identityOf(source)) {
      const opened = await OpenModel.open(source, report);
      current?.model.dispose();
      current = opened;
    }
    current.apply(edits);
    return work(current);
  });
  queue = result.catch(() => undefined);
  return result;
}

function job<Arguments extends unknown[], Result>(
  work: (open: OpenModel, ...args: Arguments) => Result,
) {
  return (state: ModelState, ...args: Arguments) => enter(state, (open) => work(open, ...args));
}

function onModel<Arguments extends unknown[], Result>(
  work: (model: Model, ...args: Arguments) => Result,
) {
  return job(({ model }, ...args: Arguments) => work(model, ...args));
}

function describe({ model }: OpenModel): ModelDescription {
  const { format, framework, like, tensors, layers, externalFiles, notes, graph } = model;
  return { format, framework, like, tensors, layers, externalFiles, notes, graph };
}

function collect<Report>(write: (sink: Sink) => Report): { file: Blob; report: Report } {
  const pieces: Blob[] = [];
  const report = write((piece) => pieces.push(new Blob([piece])));
  return { file: new Blob(pieces, { type: "application/octet-stream" }), report };
}

const api = {
  open: (state: ModelState, report: ReportProgress) => enter(state, describe, report),
  outcomes: job((open) => open.outcomes),
  changesTo: job((open, tensor: string) => open.changesTo(tensor)),

  summary: onModel(summary),
  thumbnail: onModel(thumbnail),
  neighbourhood: onModel(neighbourhood),
  channels: onModel(channels),
  excerpt: onModel((...args: Parameters<typeof excerpt>) => {
    const part = excerpt(...args);
    return transfer(part, [part.elements.buffer]);
  }),

  lacking: onModel((model, layer: string) => model.missingParameters(layer)),
  run: job(run),
  trace: job(trace),
  diagnose: job((open, request: RunRequest, expected: Tensor, only: number | undefined) =>
    keptRun(open, request).run.diagnose(expected, only),
  ),

  graphAsRun: job((open, order: string) => open.graphAsRun(order)),
  layOut: job((open, order: string) => layOut(open.graphAsRun(order))),
  runWhole: job(runWhole),
  activation: job(activation),
  traceActivation: job(traceActivation),

  startCampaign: job(startCampaign),
  advanceCampaign: job(advanceCampaign),
  quantizeModel: onModel(
    async (
      model,
      data: SampleData[],
      options: QuantizeModelOptions,
      onProgress: ReportProgress,
    ) => {
      const { bytes, ...report } = model.quantizeModel(await tensorsOf(data), {
        ...options,
        onProgress,
      });
      return { report, file: new Blob([bytes]) };
    },
  ),

  audit: onModel((model, onProgress: ReportProgress) => model.audit({ onProgress })),
  save: onModel((model) => collect((sink) => model.save(sink)).file),
  export: onModel((model, options: ExportOptions) =>
    collect((sink) => model.export(options, sink)),
  ),
};

export type ModelWorker = typeof api;

expose(api);
