import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { formatLink } from "./address/link";
import { useAddress } from "./address/useAddress";
import { DeadEnd } from "./components/DeadEnd";
import { messageOf, useCore } from "./core";
import { views } from "./views";

export function App() {
  const zp = useCore();
  const { address, navigate } = useAddress();
  const view = address.view === "" ? views[0] : views.find(({ path }) => path === address.view);
  const [failure, clearFailure] = useErrorBoundary() as [unknown, () => void];

  // Coming back to a view finds it as it was left.
  const lastLinks = useRef(new Map<string, string>()).current;
  if (view && !address.fault) lastLinks.set(view.path, formatLink(view.path, address.fields));

  useEffect(() => {
    document.title = view ? `${view.title} · zeropoint` : "zeropoint";
  }, [view]);
  useEffect(clearFailure, [address]);

  const fault = address.fault ?? (view ? null : `There is no view called “${address.view}”.`);
  return (
    <>
      <header class="masthead">
        <a class="wordmark" href="#/formula">
          <img src="./icon.svg" alt="" width="20" height="20" />
          zeropoint
        </a>
        <nav aria-label="Views">
          {views.map(({ path, title }) => (
            <a
              key={path}
              href={lastLinks.get(path) ?? `#/${path}`}
              aria-current={path === view?.path ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {fault || !view ? (
          <DeadEnd title="This link is broken">
            {fault} <a href="#/formula">Start from the formula.</a>
          </DeadEnd>
        ) : failure ? (
          <DeadEnd title="The page could not draw this">
            {messageOf(failure)} <a href={`#/${view.path}`}>Start this view again.</a>
          </DeadEnd>
        ) : (
          <view.Component key={view.path} address={address} navigate={navigate} />
        )}
      </main>
      <footer class="colophon">
        Every number is computed in this browser by a C++ core, running as WebAssembly on its{" "}
        {zp.kernel} kernel. Nothing you type or drop leaves your computer.
      </footer>
    </>
  );
}
