/** Times one workload on several kernels, and compares what they computed. */

import type { Zeropoint } from "zeropoint";
import type { Job, Workload } from "./workloads";

/** Browsers blur their clocks by up to a millisecond, so one timing spans many. */
const BATCH_MS = 20;
/** Until an engine has seen a function run for a while, it uses a hasty compilation of it. */
const WARM_UP_MS = 60;

export interface Timing {
  kernel: string;
  /** The time of one call: the median round's, the fastest's and the slowest's. */
  medianMs: number;
  leastMs: number;
  mostMs: number;
  /** The bytes of its output that differ from the first kernel's. */
  differingBytes: number;
}

export interface Race {
  title: string;
  detail: string;
  outputBytes: number;
  timings: Timing[];
}

function timeOfCall(job: Job, leastMs: number): number {
  const start = performance.now();
  for (let calls = 1; ; calls++) {
    job.run();
    const elapsed = performance.now() - start;
    if (elapsed >= leastMs) return elapsed / calls;
  }
}

function bytesOf({ output }: Job): Uint8Array {
  return new Uint8Array(output.buffer, output.byteOffset, output.byteLength);
}

function countDiffering(a: Uint8Array, b: Uint8Array): number {
  return a.reduce((count, byte, position) => count + (byte === b[position] ? 0 : 1), 0);
}

function medianOf(times: readonly number[]): number {
  const sorted = times.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** The kernels take turns, so that whatever else the computer does slows them alike. */
export function race(
  workload: Workload,
  cores: readonly Zeropoint[],
  rounds: number,
  onRound: (done: number) => void,
): Race {
  const runners: { kernel: string; job: Job; times: number[] }[] = [];
  try {
    for (const zp of cores) {
      const job = workload.prepare(zp);
      // Outputs start out different, so only what is written can make them equal.
      bytesOf(job).fill(runners.length);
      runners.push({ kernel: zp.kernel, job, times: [] });
    }
    for (const { job } of runners) timeOfCall(job, WARM_UP_MS);
    for (let round = 1; round <= rounds; round++) {
      for (const { job, times } of runners) times.push(timeOfCall(job, BATCH_MS));
      onRound(round);
    }
    const [reference = new Uint8Array()] = runners.map(({ job }) => bytesOf(job));
    return {
      title: workload.title,
      detail: workload.detail,
      outputBytes: reference.length,
      timings: runners.map(({ kernel, job, times }) => ({
        kernel,
        medianMs: medianOf(times),
        leastMs: Math.min(...times),
        mostMs: Math.max(...times),
        differingBytes: countDiffering(reference, bytesOf(job)),
      })),
    };
  } finally {
    for (const { job } of runners) job.dispose?.();
  }
}
