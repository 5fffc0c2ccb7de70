import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../core";
import { useSettled } from "../drawing/hooks";
import { type ReportProgress, useWorker } from "./useWorker";

/** A worker with one job, which a plan describes. */
export interface PlannedApi<Plan, Result> {
  run(plan: Plan, report: ReportProgress): Promise<Result>;
}

/** Runs each plan as it comes, in place of the one before. `name` starts a sentence. */
export function usePlannedWork<Plan, Result>(
  name: string,
  spawn: () => Worker,
  plan: Plan | undefined,
) {
  const work = useWorker<PlannedApi<unknown, unknown>>(spawn);
  const [outcome, setOutcome] = useState<{ plan: Plan; result: Result }>();
  const [interruption, setInterruption] = useState<string>();

  function start() {
    if (plan === undefined) return;
    if (work.progress !== undefined) work.cancel();
    setInterruption(undefined);
    work
      .run((api, report) => api.run(plan, report) as Promise<Result>)
      .then(
        (result) => result !== undefined && setOutcome({ plan, result }),
        (error: unknown) => setInterruption(`${name} failed: ${messageOf(error)}`),
      );
  }
  useEffect(start, [useSettled(plan)]);

  const onCancel = () => setInterruption(`${name} was cancelled.`);
  return { work, outcome, interruption, start, onCancel };
}
