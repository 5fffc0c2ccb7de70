/** Where the student is, as the link has it: `lesson=zero&step=2&view=formula&view.x=1.5`. */

import { type Address, type Fields, formatLink } from "../../address/link";

export interface Place {
  lesson: string;
  /** Counted from 1. The check comes after the last beat. */
  step?: string;
  /** The prediction that the student committed to, as it was typed. */
  answer?: string;
  /** The view's state, once the student has changed it. */
  changed?: Address;
}

const VIEW_PREFIX = "view.";
const OWN_NAMES = ["lesson", "step", "answer", "view"];

export const CONTENTS_LINK = formatLink("lessons", {});

export function readPlace(fields: Fields): Place {
  const { lesson = "", step, answer, view } = fields;
  const viewFields = Object.entries(fields)
    .filter(([name]) => name.startsWith(VIEW_PREFIX))
    .map(([name, text]) => [name.slice(VIEW_PREFIX.length), text] as const);
  const changed = view === undefined ? undefined : { view, fields: Object.fromEntries(viewFields) };
  return { lesson, step, answer, changed };
}

export function unknownNames(fields: Fields): string[] {
  const ofView = (name: string) => "view" in fields && name.startsWith(VIEW_PREFIX);
  return Object.keys(fields).filter((name) => !OWN_NAMES.includes(name) && !ofView(name));
}

export function addressOf({ lesson, step, answer, changed }: Place): Address {
  const fields: Record<string, string> = { lesson };
  if (step !== undefined) fields.step = step;
  if (answer !== undefined) fields.answer = answer;
  if (changed) {
    fields.view = changed.view;
    for (const [name, text] of Object.entries(changed.fields)) fields[VIEW_PREFIX + name] = text;
  }
  return { view: "lessons", fields };
}

export function linkTo(place: Place): string {
  const { view, fields } = addressOf(place);
  return formatLink(view, fields);
}
