import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { type Address, formatLink } from "../address/link";
import { Icon } from "../components/Icon";
import { lessons, views } from "../views";
import type { View } from "../views/playgrounds";

interface MastheadProps {
  address: Address;
  view: View | undefined;
  onSkip(): void;
  /** The tools at the far end. */
  children: ComponentChildren;
}

export function Masthead({ address, view, onSkip, children }: MastheadProps) {
  // Coming back to a view finds it as it was left.
  const lastLinks = useRef(new Map<string, string>()).current;
  if (view && !address.fault) lastLinks.set(view.path, formatLink(view.path, address.fields));
  const linkTo = ({ path, summary }: View) => ({
    href:
      (view !== lessons || path !== lessons.path ? lastLinks.get(path) : undefined) ?? `#/${path}`,
    title: summary,
    "aria-current": path === view?.path ? ("page" as const) : undefined,
  });

  function skip(event: MouseEvent) {
    // The hash holds the page's state, so the link must not be followed.
    event.preventDefault();
    onSkip();
  }

  return (
    <header class="masthead">
      <a class="skip-link" href="#content" onClick={skip}>
        Skip to the content
      </a>
      <a class="wordmark" href="#/formula">
        <img src="./icon.svg" alt="" width="20" height="20" />
        zeropoint
      </a>
      <nav aria-label="Views">
        <div class="view-links">
          {views
            .filter((other) => other !== lessons)
            .map((other) => (
              <a key={other.path} {...linkTo(other)}>
                {other.title}
              </a>
            ))}
        </div>
        <a class="lessons-link" {...linkTo(lessons)}>
          {lessons.title}
          <Icon path="M3 8h10M9 4l4 4-4 4" />
        </a>
      </nav>
      <div class="tools">{children}</div>
    </header>
  );
}
