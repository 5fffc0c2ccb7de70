/** The worker's side of useRunner. */

import { expose, releaseProxy, type Remote } from "comlink";
import { load } from "zeropoint";
import { findLocalData, holdLocally, type LocalData } from "../../../address/localData";
import type { Values } from "../../../form/useForm";
import type { ReportProgress } from "../../../work/useWorker";
import { type Job, type Outcome, runJob } from "./jobs";

export interface JobServer<Name extends string> {
  /** Which of the page's tokens the worker has no data for. */
  lacks(tokens: string[]): Promise<string[]>;
  hold(token: string, data: LocalData): void;
  run(
    job: string,
    values: Values<Name>,
    position: number,
    report: ReportProgress,
  ): Promise<Outcome<Name>>;
}

export function serveJobs<Name extends string>(jobs: Record<string, Job<Name>>) {
  const core = load();
  /** The worker's store gives tokens of its own. */
  const ownTokens = new Map<string, string>();

  const server: JobServer<Name> = {
    async lacks(tokens) {
      await core;
      return tokens.filter((token) => !findLocalData(ownTokens.get(token) ?? ""));
    },
    hold(token, data) {
      ownTokens.set(token, holdLocally(data));
    },
    async run(name, values, position, report) {
      const job = jobs[name];
      if (!job) throw new Error(`There is no job called ${name}.`);
      const fields = Object.entries<string>(values).map(([field, text]) => [
        field,
        ownTokens.get(text) ?? text,
      ]);
      try {
        return runJob(
          await core,
          job,
          Object.fromEntries(fields) as Values<Name>,
          position,
          report,
        );
      } finally {
        // Each callback has a channel of its own, which would stay open until it is collected.
        (report as unknown as Remote<ReportProgress>)[releaseProxy]();
      }
    },
  };
  expose(server);
}
