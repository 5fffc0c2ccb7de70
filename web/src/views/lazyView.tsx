import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Navigation } from "../address/useAddress";
import { DeadEnd } from "../components/DeadEnd";
import { messageOf } from "../core";

type ViewComponent = ComponentType<Navigation>;

/** A view whose code is fetched when it is first shown, so that the front page loads little. */
export function lazyView(fetchView: () => Promise<ViewComponent>): ViewComponent {
  let Loaded: ViewComponent | undefined;

  return function LazyView(props: Navigation) {
    const [outcome, setOutcome] = useState<{ problem?: string }>();
    useEffect(() => {
      if (Loaded) return;
      fetchView().then(
        (view) => {
          Loaded = view;
          setOutcome({});
        },
        (error: unknown) => setOutcome({ problem: messageOf(error) }),
      );
    }, []);

    if (Loaded) return <Loaded {...props} />;
    if (outcome?.problem) {
      return (
        <DeadEnd title="This view did not load">
          Reload the page to try again. The browser said: {outcome.problem}
        </DeadEnd>
      );
    }
    return <p role="status">Loading…</p>;
  };
}
