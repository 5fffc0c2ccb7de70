/** Reading stops at the first bad field. This reads on, to explain the others as well. */

import { FieldReader } from "./FieldReader";
import type { Feedback, Form, Values } from "./useForm";

/**
 * Each bad field in turn gets a stand-in: its last good text, its default, or its text in the
 * first example. That last has nothing to do with the other fields, so beside it only a field
 * that cannot be read at all is reported.
 */
export function findLaterProblems<Name extends string>(
  form: Pick<Form<Name>, "values" | "defaults" | "firstExample">,
  failed: FieldReader<Name>,
  compute: (reader: FieldReader<Name>) => unknown,
  lastGood: Values<Name> | undefined,
): Partial<Record<Name, Feedback>> {
  const names = Object.keys(form.values) as Name[];
  const values: Record<Name, string> = { ...form.values };
  const standIns = new Map<Name, string[]>();
  const problems: Partial<Record<Name, Feedback>> = {};
  let related = true;

  for (let reader = failed; ;) {
    const bad = names.find((name) => reader.feedback[name]?.problem !== undefined);
    if (bad === undefined) return problems;
    if (!standIns.has(bad)) {
      if (related || reader.malformed.has(bad)) problems[bad] = reader.feedback[bad];
      const texts = [lastGood?.[bad], form.defaults[bad], form.firstExample[bad]];
      standIns.set(
        bad,
        [...new Set(texts)].filter(
          (text) => text !== undefined && text !== values[bad],
        ) as string[],
      );
    }

    const standIn = standIns.get(bad)?.shift();
    if (standIn === undefined) return problems;
    related &&= standIn === lastGood?.[bad] || standIn === form.defaults[bad];
    values[bad] = standIn;
    // The usual case, one half-typed field, costs no second reading.
    if (names.every((name) => values[name] === lastGood?.[name])) return problems;

    reader = new FieldReader(failed.zp, values);
    try {
      compute(reader);
    } catch {
      // The reader has noted the field to blame, if there is one.
    }
  }
}
