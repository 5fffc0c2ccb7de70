import { useEffect, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import { findLocalData, isLocalToken } from "../address/localData";
import { messageOf, useCore } from "../core";
import type { Form, Values } from "../form/useForm";
import type { Reading } from "../form/useReading";
import { type Job, type Outcome, runJob } from "./jobs";
import type { JobServer } from "./serveJobs";
import { useWorker, type Work } from "./useWorker";

type Jobs<Name extends string> = Record<string, Job<Name>>;

export interface Runner<Name extends string, Own extends Jobs<Name>> {
  form: Form<Name>;
  jobs: Own;
  /** Whether jobs go to the worker. Otherwise they run within the render that needs them. */
  heavy: boolean;
  work: Pick<Work<unknown>, "progress" | "cancel">;
  /** Why no job is being sent, until the form changes or `resume` is called. */
  halt: string | undefined;
  stop(reason: string): void;
  resume(): void;
  /** Gives undefined if the job is cancelled or fails. */
  send(job: string, position: number): Promise<Outcome<Name> | undefined>;
}

const WARM_UP_DELAY_MS = 300;

/** Runs a view's jobs. With `warm`, the worker starts before the first large file arrives. */
export function useRunner<Name extends string, Own extends Jobs<Name>>(
  form: Form<Name>,
  jobs: Own,
  options: { spawn(): Worker; heavy: boolean; warm?: boolean },
): Runner<Name, Own> {
  const work = useWorker<JobServer<string>>(options.spawn);
  const [halted, setHalted] = useState<{ state: string; reason: string }>();
  const state = JSON.stringify(form.values);
  const stop = (reason: string) => setHalted({ state, reason });

  useEffect(() => {
    if (!options.warm) return undefined;
    // A worker that fails to start is reported when a job needs it.
    const start = () => void work.run((server) => server.lacks([])).catch(() => undefined);
    const timer = setTimeout(start, WARM_UP_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);

  async function send(job: string, position: number) {
    const { values, defaults, firstExample } = form;
    const tokens = Object.values<string>(values).filter(isLocalToken);
    try {
      return (await work.run(async (server, report) => {
        for (const token of await server.lacks(tokens)) {
          const data = findLocalData(token);
          if (data) await server.hold(token, data);
        }
        return server.run(job, { values, defaults, firstExample }, position, report);
      })) as Outcome<Name> | undefined;
    } catch (error) {
      stop(`This could not be computed: ${messageOf(error)}`);
      work.cancel();
      return undefined;
    }
  }

  return {
    ...{ form, jobs, work, stop, send },
    heavy: options.heavy,
    halt: halted?.state === state ? halted.reason : undefined,
    resume: () => setHalted(undefined),
  };
}

export interface JobReading<Value> extends Reading<Value> {
  /** Whether `value` answers the form as it stands. While the worker is busy, it is the last one. */
  ready: boolean;
}

interface Memo<Name extends string> {
  outcome: Outcome<Name>;
  values: Values<Name>;
  position: number;
  lastGood?: { value: unknown; values: Values<Name> };
}

/** A job's result, computed again when a field that it read changes. `wait` puts that off. */
export function useJob<Name extends string, Own extends Jobs<Name>, Key extends keyof Own & string>(
  runner: Runner<Name, Own>,
  key: Key,
  { position = 0, wait = false } = {},
): JobReading<ReturnType<Own[Key]>> {
  const zp = useCore();
  const { form, heavy, halt } = runner;
  const memo = useRef<Memo<Name> | null>(null);
  const sent = useRef(false);
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);

  function keep(outcome: Outcome<Name>) {
    const lastGood = outcome.result
      ? { ...outcome.result, values: form.values }
      : memo.current?.lastGood;
    memo.current = { outcome, values: form.values, position, lastGood };
  }
  const isCurrent = (kept = memo.current) =>
    kept?.position === position &&
    kept.outcome.names.every((name) => kept.values[name] === form.values[name]);

  if (!heavy && !wait && !isCurrent()) {
    const lastGood = memo.current?.lastGood?.values;
    keep(runJob(zp, runner.jobs[key] as Job<Name>, form, { position, lastGood }));
  }
  const current = isCurrent();

  // One job at a time, so that changes made in the meantime are answered together.
  useLayoutEffect(() => {
    if (current || wait || halt || sent.current) return;
    sent.current = true;
    void runner.send(key, position).then((outcome) => {
      sent.current = false;
      if (outcome) keep(outcome);
      redraw(undefined);
    });
  });

  const refused = current && !memo.current?.outcome.result;
  if (current && !wait) Object.assign(form.feedback, memo.current?.outcome.feedback);
  return {
    value: memo.current?.lastGood?.value as ReturnType<Own[Key]> | undefined,
    stale: refused || (!current && halt !== undefined),
    ready: current && !refused,
  };
}

/** About how many numbers a field holds, judged without reading it. */
export function roughCount(text: string): number {
  const data = isLocalToken(text) ? findLocalData(text) : undefined;
  // A float32 takes four bytes in a file, and a number about as many in text.
  return Math.max((data?.content ?? text).length / 4, data?.parsed?.values.length ?? 0);
}
