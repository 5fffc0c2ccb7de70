/** The parts that every view is laid out in. */

import type { ComponentChildren } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Form } from "../form/useForm";
import { useFraming } from "./Framing";

/** A lesson brings its own title, prose and examples, and an embedding page its own prose. */
export function Opening<Name extends string>(props: {
  form: Form<Name>;
  title: string;
  children: ComponentChildren;
}) {
  const { examples, unknownNames } = props.form;
  const framing = useFraming();
  const complaint = unknownNames.length > 0 && (
    <p class="problem" role="alert">
      This view has no parameter called {unknownNames.map((name) => `“${name}”`).join(" or ")}, so
      that part of the link was left out.
    </p>
  );
  if (framing === "lesson") return <>{complaint}</>;
  return (
    <header class="opening">
      <h1 class={framing === "embed" ? "visually-hidden" : undefined}>{props.title}</h1>
      {framing === "page" && <p class="lede">{props.children}</p>}
      {examples.length > 0 && (
        <nav class="examples" aria-label="Examples">
          {examples.map(({ title, link, current }) => (
            <a key={title} href={link} aria-current={current ? "true" : undefined}>
              {title}
            </a>
          ))}
        </nav>
      )}
      {complaint}
    </header>
  );
}

/** A heading and its prose, with the figure beside them where there is room. */
export function Section(props: {
  title: string;
  intro: ComponentChildren;
  /** The name by which a lesson scrolls to it. */
  part?: string;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section class="section" aria-labelledby={id} data-part={props.part}>
      <div class="prose">
        <h2 id={id}>{props.title}</h2>
        <p>{props.intro}</p>
      </div>
      <div class="section-body">{props.children}</div>
    </section>
  );
}

/** Results, which fade while the fields hold something that the core refuses. */
export function Results({ stale, children }: { stale: boolean; children: ComponentChildren }) {
  return (
    <div class={stale ? "results stale" : "results"} inert={stale}>
      {children}
    </div>
  );
}

/** Rare options. It opens by itself when one of `names` is in use or has a problem. */
export function Fold<Name extends string>(props: {
  title: string;
  form: Form<Name>;
  names: readonly NoInfer<Name>[];
  children: ComponentChildren;
}) {
  const { form, names } = props;
  const inUse = names.some((name) => !form.isDefault(name));
  const troubled = names.some((name) => form.feedback[name]?.problem);
  const [open, setOpen] = useState(inUse || troubled);
  useEffect(() => {
    if (inUse || troubled) setOpen(true);
  }, [inUse, troubled]);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {open && props.children}
    </details>
  );
}
