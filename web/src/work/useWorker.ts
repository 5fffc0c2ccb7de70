import { releaseProxy, type Remote, wrap } from "comlink";
import { useEffect, useMemo, useState } from "preact/hooks";
import { openReporter } from "./reporter";

/** Takes how far a job has come, from 0 to 1. It may be passed to the worker. */
export type ReportProgress = (fraction: number) => void;

export interface Work<Api> {
  /** Unset while idle; null while a job runs that has not said how far it is. */
  progress: number | null | undefined;
  /** Starts the worker if need be. Gives undefined if the job is cancelled. */
  run<Result>(
    job: (api: Remote<Api>, report: ReportProgress) => Promise<Result>,
  ): Promise<Result | undefined>;
  /** Ends the worker, and with it all that it holds: a wasm call cannot be interrupted. */
  cancel(): void;
}

interface Started<Api> {
  worker: Worker;
  api: Remote<Api>;
  /** One for each job under way. */
  jobs: Set<Pending>;
}

interface Pending {
  resolve(nothing: undefined): void;
  reject(error: Error): void;
  /** Closes the port that its progress comes through. */
  close(): void;
}

/** Comlink keeps a worker while its proxy lives, and the worker's listeners keep the whole view. */
function end<Api>({ worker, api, jobs }: Started<Api>) {
  jobs.forEach((job) => job.close());
  api[releaseProxy]();
  worker.onerror = null;
  worker.terminate();
}

/** A worker that exposes `Api` through Comlink, and lives as long as the component. */
export function useWorker<Api>(spawn: () => Worker): Work<Api> {
  const [progress, setProgress] = useState<number | null | undefined>();

  const controls = useMemo(() => {
    let started: Started<Api> | undefined;

    function stop(error?: Error) {
      if (started) end(started);
      started?.jobs.forEach((job) => (error ? job.reject(error) : job.resolve(undefined)));
      started = undefined;
      setProgress(undefined);
    }

    function start(): Started<Api> {
      const worker = spawn();
      worker.onerror = (event) => stop(new Error(event.message || "the worker did not load"));
      return { worker, api: wrap<Api>(worker), jobs: new Set() };
    }

    const run: Work<Api>["run"] = (job) => {
      const own = (started ??= start());
      return new Promise((resolve, reject) => {
        const { report, close } = openReporter((fraction) => {
          if (own === started && own.jobs.has(pending)) setProgress(fraction);
        });
        const pending: Pending = { resolve, reject, close };
        own.jobs.add(pending);
        setProgress(null);
        void job(own.api, report)
          .then(resolve, reject)
          .finally(() => {
            close();
            own.jobs.delete(pending);
            if (own === started && own.jobs.size === 0) setProgress(undefined);
          });
      });
    };

    return { run, cancel: () => stop() };
  }, []);

  useEffect(() => controls.cancel, []);
  return { progress, ...controls };
}
