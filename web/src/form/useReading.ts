import { useRef } from "preact/hooks";
import { useCore } from "../core";
import { FieldError, FieldReader } from "./FieldReader";
import { findLaterProblems } from "./laterProblems";
import type { Form, Values } from "./useForm";

export interface Reading<Value> {
  /** The last good result, so that the picture stays in place while a number is half typed. */
  value: Value | undefined;
  /** Whether the fields now hold something that the core refuses. */
  stale: boolean;
}

interface Memo<Name extends string, Value> extends Reading<Value> {
  reader: FieldReader<Name>;
  inputs: readonly unknown[];
  /** The fields as they stood when `value` was computed. */
  lastGood: Values<Name> | undefined;
}

/**
 * Computes a result from a form. It runs again only when `inputs` or a field that it read has
 * changed, so selecting a cell does not quantize a large tensor anew.
 */
export function useReading<Name extends string, Value>(
  form: Form<Name>,
  compute: (reader: FieldReader<Name>) => Value,
  inputs: readonly unknown[] = [],
): Reading<Value> {
  const zp = useCore();
  const memo = useRef<Memo<Name, Value> | null>(null);

  if (!memo.current || !isCurrent(memo.current, form, inputs)) {
    const reader = new FieldReader(zp, form.values);
    try {
      memo.current = {
        reader,
        inputs,
        value: compute(reader),
        stale: false,
        lastGood: form.values,
      };
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      const { value, lastGood } = memo.current ?? {};
      Object.assign(reader.feedback, findLaterProblems(form, reader, compute, lastGood));
      // Any field may be the next to go wrong, so a change to any of them is read.
      for (const name of Object.keys(form.values) as Name[]) reader.text(name);
      memo.current = { reader, inputs, value, stale: true, lastGood };
    }
  }
  Object.assign(form.feedback, memo.current.reader.feedback);
  return memo.current;
}

function isCurrent<Name extends string>(
  memo: Memo<Name, unknown>,
  form: Form<Name>,
  inputs: readonly unknown[],
): boolean {
  return (
    inputs.every((input, position) => Object.is(input, memo.inputs[position])) &&
    [...memo.reader.seen].every(([name, text]) => form.values[name] === text)
  );
}
