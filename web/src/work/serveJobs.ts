/** The worker's side of useRunner. */

import { expose, releaseProxy, type Remote } from "comlink";
import { load, type Zeropoint } from "zeropoint";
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

/** As many as one form can use at once. */
const MOST_HELD = 4;
/** Each report redraws the view, and a job quicker than this is over before its bar is seen. */
const QUIET_MS = 150;

/** `rehearse` runs once the core is loaded, so that the first real job finds its code compiled. */
export function serveJobs<Name extends string>(
  jobs: Record<string, Job<Name>>,
  rehearse?: (zp: Zeropoint) => void,
) {
  const core = load().then((zp) => {
    rehearse?.(zp);
    return zp;
  });
  /** By the page's token, the least recently used first. The worker's store gives tokens of its own. */
  const held = new Map<string, { ownToken: string; data: LocalData }>();

  function touch(token: string): boolean {
    const entry = held.get(token);
    if (!entry || !findLocalData(entry.ownToken)) return false;
    held.delete(token);
    held.set(token, entry);
    return true;
  }

  const server: JobServer<Name> = {
    async lacks(tokens) {
      await core;
      return tokens.filter((token) => !touch(token));
    },
    hold(token, data) {
      held.set(token, { ownToken: holdLocally(data), data });
      // The page keeps older data for its back button, and can send it again.
      for (const [old, entry] of [...held].slice(0, -MOST_HELD)) {
        Object.assign(entry.data, { content: "", parsed: undefined, parsedAs: undefined });
        held.delete(old);
      }
    },
    async run(name, form, position, report) {
      const job = jobs[name];
      if (!job) throw new Error(`There is no job called ${name}.`);
      const fields = Object.entries<string>(form.values).map(([field, text]) => [
        field,
        held.get(text)?.ownToken ?? text,
      ]);
      const values = Object.fromEntries(fields) as Values<Name>;
      const start = performance.now();
      const reportLate = (fraction: number) => {
        if (performance.now() - start > QUIET_MS) report(fraction);
      };
      try {
        return runJob(await core, job, { ...form, values }, { position, report: reportLate });
      } finally {
        // Each callback has a channel of its own, which would stay open until it is collected.
        (report as unknown as Remote<ReportProgress>)[releaseProxy]();
      }
    },
  };
  expose(server);
}
