/** Readings of a form that give plain data, so that they run alike on the page and in a worker. */

import type { Zeropoint } from "zeropoint";
import { FieldError, FieldReader } from "../form/FieldReader";
import { findLaterProblems } from "../form/laterProblems";
import type { Feedback, Form, Values } from "../form/useForm";

/** `position` says which cell or group a job is about, where it is about one. */
export type Job<Name extends string> = (read: FieldReader<Name>, position: number) => unknown;

/** The part of a form that a worker can be sent. */
export type FormText<Name extends string> = Pick<
  Form<Name>,
  "values" | "defaults" | "firstExample"
>;

export interface Outcome<Name extends string> {
  /** Missing where a field was refused. */
  result?: { value: unknown };
  /** The fields that decide it. */
  names: Name[];
  feedback: Partial<Record<Name, Feedback>>;
}

let reportProgress: ((fraction: number) => void) | undefined;

/** Says how far the running job has come, from 0 to 1. */
export function advance(fraction: number) {
  reportProgress?.(fraction);
}

export function runJob<Name extends string>(
  zp: Zeropoint,
  job: Job<Name>,
  form: FormText<Name>,
  {
    position,
    lastGood,
    report,
  }: { position: number; lastGood?: Values<Name>; report?: typeof reportProgress },
): Outcome<Name> {
  const read = new FieldReader(zp, form.values);
  reportProgress = report;
  try {
    const value = job(read, position);
    return { result: { value }, names: [...read.seen.keys()], feedback: read.feedback };
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    const later = findLaterProblems(form, read, (again) => job(again, position), lastGood);
    // Any field may be the next to go wrong.
    return { names: Object.keys(form.values) as Name[], feedback: { ...read.feedback, ...later } };
  }
}

/**
 * A reading that several jobs start from. Its last result is kept until one of its fields changes.
 * A job calls it before reading anything else, or those fields would count as its own too.
 */
export function remembered<Name extends string, Value>(
  compute: (read: FieldReader<Name>) => Value,
): (read: FieldReader<Name>) => Value {
  let last:
    { seen: [Name, string][]; feedback: Outcome<Name>["feedback"]; value: Value } | undefined;
  return (read) => {
    if (!last?.seen.every(([name, text]) => read.text(name) === text)) {
      // A large result is let go before its successor is made.
      last = undefined;
      const value = compute(read);
      last = { value, seen: [...read.seen], feedback: { ...read.feedback } };
    }
    Object.assign(read.feedback, last.feedback);
    return last.value;
  };
}
