/** The open model as the components see it: its description, and a way to ask the worker. */

import type { Remote } from "comlink";
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { ModelDescription, ModelTensor } from "zeropoint/models";
import { messageOf } from "../../core";
import type { ReportProgress, Work } from "../../work/useWorker";
import type { ModelWorker } from "./worker/model.worker";
import type { ModelState } from "./worker/OpenModel";

export type Job<Value> = (
  worker: Remote<ModelWorker>,
  state: ModelState,
  report: ReportProgress,
) => Promise<Value>;

export interface Connection {
  work: Work<ModelWorker>;
  state: ModelState;
  /** Counts the times that cancelled work was taken up again. */
  resumptions: number;
}

export interface Session extends Connection {
  model: ModelDescription;
  tensorNamed(name: string | null): ModelTensor | undefined;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("No model is open.");
  return session;
}

export interface Answer<Value> {
  /** The last good one, so that the picture stays in place while the next is worked out. */
  value?: Value;
  problem?: string;
  /** Whether it answers the question as it stands. */
  isCurrent: boolean;
}

/**
 * Asks again whenever `inputs` change. Only one question is under way at a time, and only the
 * newest waits behind it, so fast typing does not pile up slow runs.
 */
export function useAnswerFrom<Value>(
  { work, state, resumptions }: Connection,
  job: Job<Value> | undefined,
  inputs: readonly unknown[],
): Answer<Value> {
  const question = [job !== undefined, state.source, resumptions, ...inputs];
  const [answer, setAnswer] = useState<{ value?: Value; problem?: string; to?: unknown[] }>({});
  const turn = useRef<{ busy: boolean; next?: () => Promise<void> }>({ busy: false }).current;

  useEffect(() => {
    if (!job) return undefined;
    turn.next = async () => {
      try {
        const value = await work.run((worker, report) => job(worker, state, report));
        if (value === undefined) turn.next = undefined;
        else setAnswer({ value, to: question });
      } catch (error) {
        if (!turn.next)
          setAnswer(({ value }) => ({ value, problem: messageOf(error), to: question }));
      }
    };
    void takeTurns(turn);
    return () => (turn.next = undefined);
  }, question);

  const isCurrent = question.every((input, position) => Object.is(input, answer.to?.[position]));
  return { value: answer.value, problem: job && answer.problem, isCurrent };
}

async function takeTurns(turn: { busy: boolean; next?: () => Promise<void> }) {
  if (turn.busy) return;
  turn.busy = true;
  for (let ask = turn.next; ask; ask = turn.next) {
    turn.next = undefined;
    await ask();
  }
  turn.busy = false;
}

/** For a question whose answer depends on the edits, list `state.edits` among the inputs. */
export function useAnswer<Value>(job: Job<Value> | undefined, inputs: readonly unknown[]) {
  return useAnswerFrom(useSession(), job, inputs);
}

/** For work that a button starts. */
export function useAction() {
  const { work, state } = useSession();
  const [problem, setProblem] = useState<string>();
  async function start<Value>(job: Job<Value>, use: (value: Value) => void) {
    setProblem(undefined);
    try {
      const value = await work.run((worker, report) => job(worker, state, report));
      if (value !== undefined) use(value);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }
  return { problem, start };
}
