/** The worker's side of useRunner. */

import { expose, releaseProxy, type Remote } from "comlink";
import { load } from "zeropoint";
import { findLocalData, holdLocally, type LocalData } from "../address/localData";
import type { Values } from "../form/useForm";
import { type FormText, type Job, type Outcome, runJob } from "./jobs";
import type { ReportProgress } from "./useWorker";

export interface JobServer<Name extends string> {
  /** Which of the page's tokens the worker has no data for. */
  lacks(tokens: string[]): Promise<string[]>;
  hold(token: string, data: LocalData): void;
  run(
    job: string,
    form: FormText<Name>,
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
    async run(name, form, position, report) {
      const job = jobs[name];
      if (!job) throw new Error(`There is no job called ${name}.`);
      const fields = Object.entries<string>(form.values).map(([field, text]) => [
        field,
        ownTokens.get(text) ?? text,
      ]);
      const values = Object.fromEntries(fields) as Values<Name>;
      try {
        return runJob(await core, job, { ...form, values }, { position, report });
      } finally {
        // Each callback has a channel of its own, which would stay open until it is collected.
        (report as unknown as Remote<ReportProgress>)[releaseProxy]();
      }
    },
  };
  expose(server);
}
