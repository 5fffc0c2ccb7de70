import { useRef } from "preact/hooks";
import { type Fields, formatLink } from "../address/link";
import type { Navigation } from "../address/useAddress";

export type Values<Name extends string> = Readonly<Record<Name, string>>;
export type Patch<Name extends string> = Partial<Record<Name, string>>;

export interface Example<Name extends string> {
  title: string;
  fields: Patch<Name>;
}

/** A view's link parameters. Each holds text exactly as it was typed. */
export interface FormSpec<Name extends string> {
  view: string;
  /** What a parameter means when a link leaves it out. */
  defaults: Values<Name>;
  /** Written into every link, even at their defaults. */
  essentials: readonly NoInfer<Name>[];
  /** A link with no parameters opens the first. */
  examples: readonly Example<NoInfer<Name>>[];
  /** What else must change with a patch, such as a selection that no longer applies. */
  consequences?(patch: Patch<Name>): Patch<Name>;
}

/** What is shown beside a field. */
export interface Feedback {
  problem?: string;
  notes?: readonly string[];
}

export interface Form<Name extends string> {
  values: Values<Name>;
  defaults: Values<Name>;
  firstExample: Values<Name>;
  /** Filled by `useReading` during a render, before the fields are drawn. */
  feedback: Partial<Record<Name, Feedback>>;
  /** Parameters in the link that this view does not have. */
  unknownNames: string[];
  examples: { title: string; link: string; current: boolean }[];
  isDefault(name: Name): boolean;
  /** Typing and dragging are `continuous`: one burst, which a pause ends, makes one history entry. */
  set(patch: Patch<Name>, options?: { continuous?: boolean; longestPauseMs?: number }): void;
}

const BURST_GAP_MS = 2500;

export function useForm<Name extends string>(
  spec: FormSpec<Name>,
  { address, navigate }: Navigation,
): Form<Name> {
  const names = Object.keys(spec.defaults) as Name[];
  const complete = (fields: Patch<Name> = {}): Values<Name> => ({ ...spec.defaults, ...fields });
  const linkFields = (values: Values<Name>): Fields =>
    Object.fromEntries(
      names
        .filter((name) => spec.essentials.includes(name) || values[name] !== spec.defaults[name])
        .map((name) => [name, values[name]]),
    );
  const linkTo = (values: Values<Name>) => formatLink(spec.view, linkFields(values));

  const given = Object.keys(address.fields);
  const values = complete(
    given.length > 0 ? (address.fields as Patch<Name>) : spec.examples[0]?.fields,
  );

  const currentLink = linkTo(values);

  // Two changes can arrive between renders, and the second must build on the first.
  const latest = useRef(values);
  latest.current = values;
  const burst = useRef({ names: "", time: 0, link: "" });

  return {
    values,
    defaults: spec.defaults,
    firstExample: complete(spec.examples[0]?.fields),
    feedback: {},
    unknownNames: given.filter((name) => !Object.hasOwn(spec.defaults, name)),
    examples: spec.examples.map(({ title, fields }) => {
      const link = linkTo(complete(fields));
      return { title, link, current: link === currentLink };
    }),
    isDefault: (name) => values[name] === spec.defaults[name],
    set(patch, { continuous = false, longestPauseMs = BURST_GAP_MS } = {}) {
      const next = { ...latest.current, ...spec.consequences?.(patch), ...patch };
      // It would add no history entry, and the rest of its burst would overwrite the one before.
      if (linkTo(next) === linkTo(latest.current)) return;
      const changed = Object.keys(patch).join();
      const time = performance.now();
      const replace =
        continuous &&
        burst.current.names === changed &&
        burst.current.link === linkTo(latest.current) &&
        time - burst.current.time < longestPauseMs;
      latest.current = next;
      burst.current = { names: changed, time, link: linkTo(latest.current) };
      navigate({ view: spec.view, fields: linkFields(latest.current) }, { replace });
    },
  };
}

export function isOn(text: string): boolean {
  return text === "1" || text === "true";
}
