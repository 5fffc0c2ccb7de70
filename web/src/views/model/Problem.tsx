import type { ComponentChildren } from "preact";

/** A message of the core, if there is one. */
export function Problem({ children }: { children: ComponentChildren }) {
  if (!children) return null;
  return (
    <p class="problem" role="alert">
      {children}
    </p>
  );
}
