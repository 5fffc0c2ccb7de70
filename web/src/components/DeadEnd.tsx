import type { ComponentChildren } from "preact";

/** Stands in for a view that cannot be shown. */
export function DeadEnd({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="dead-end" role="alert">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}
