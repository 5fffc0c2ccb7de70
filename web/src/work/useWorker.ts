import { proxy, type Remote, wrap } from "comlink";
import { useEffect, useMemo, useState } from "preact/hooks";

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
  jobs: Set<{ resolve(nothing: undefined): void; reject(error: Error): void }>;
}

/** A worker that exposes `Api` through Comlink, and lives as long as the component. */
export function useWorker<Api>(spawn: () => Worker): Work<Api> {
  const [progress, setProgress] = useState<number | null | undefined>();

  const controls = useMemo(() => {
    let started: Started<Api> | undefined;

    function stop(error?: Error) {
      started?.worker.terminate();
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
        const pending = { resolve, reject };
        own.jobs.add(pending);
        setProgress(null);
        const report = (fraction: number) => {
          if (own === started && own.jobs.has(pending)) setProgress(fraction);
        };
        void job(own.api, proxy(report))
          .then(resolve, reject)
          .finally(() => {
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
