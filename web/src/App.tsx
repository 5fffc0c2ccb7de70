import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { clickedAddress } from "./address/clickedLink";
import type { Navigation } from "./address/useAddress";
import { usePageAddress } from "./address/usePageAddress";
import { DeadEnd } from "./components/DeadEnd";
import { FramingContext } from "./components/Framing";
import { messageOf, useCore } from "./core";
import { ThemeContext } from "./drawing/theme";
import { isOn } from "./form/useForm";
import { Masthead } from "./shell/Masthead";
import { Share } from "./shell/Share";
import { StrayDrop } from "./shell/StrayDrop";
import { ThemeSwitch } from "./shell/ThemeSwitch";
import { UnseenProblem } from "./shell/UnseenProblem";
import { type ThemeChoice, useThemeChoice } from "./shell/useThemeChoice";
import { views } from "./views";
import type { View } from "./views/playgrounds";

export function App() {
  const { address, navigate, settings, problems, forgetSetting } = usePageAddress();
  const view = address.view === "" ? views[0] : views.find(({ path }) => path === address.view);
  const embedded = isOn(settings.embed ?? "");
  const { theme, choice, choose } = useThemeChoice(settings.theme);
  const title = view ? `${view.title} · zeropoint` : "zeropoint";

  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(view?.path);
  useEffect(() => {
    document.title = title;
    if (shownPath.current === view?.path) return;
    shownPath.current = view?.path;
    // As after loading a page, reading and tabbing go on from the top of the new view.
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [view]);

  /** The browser would follow a link too, but would drop `embed` and `theme` on the way. */
  function followLink(event: MouseEvent) {
    const target = clickedAddress(event);
    if (!target || Object.keys(settings).length === 0) return;
    event.preventDefault();
    navigate(target, { replace: false });
  }

  function chooseTheme(next: ThemeChoice) {
    choose(next);
    forgetSetting("theme");
  }

  return (
    <div class={embedded ? "embedded" : undefined} onClick={followLink}>
      {!embedded && (
        <Masthead address={address} view={view} onSkip={() => main.current?.focus()}>
          <Share address={{ ...address, view: view?.path ?? address.view }} title={title} />
          <ThemeSwitch choice={choice} onChoose={chooseTheme} />
        </Masthead>
      )}
      <main ref={main} id="content" tabindex={-1} aria-label={view?.title}>
        {problems.map((problem) => (
          <p key={problem} class="problem" role="alert">
            {problem}
          </p>
        ))}
        <ThemeContext.Provider value={theme}>
          <FramingContext.Provider value={embedded ? "embed" : "page"}>
            <Content view={view} address={address} navigate={navigate} />
          </FramingContext.Provider>
        </ThemeContext.Provider>
        <StrayDrop />
      </main>
      {!embedded && <Colophon />}
      <UnseenProblem />
    </div>
  );
}

function Content({ view, address, navigate }: Navigation & { view: View | undefined }) {
  const [failure, clearFailure] = useErrorBoundary() as [unknown, () => void];
  useEffect(() => {
    if (failure) clearFailure();
  }, [address]);

  if (address.fault || !view) {
    return (
      <DeadEnd title="This link is broken">
        {address.fault ?? `There is no view called “${address.view}”.`}{" "}
        <a href={`#/${view?.path ?? "formula"}`}>Start from the first example.</a>
      </DeadEnd>
    );
  }
  if (failure) {
    return (
      <DeadEnd title="The page could not draw this">
        {messageOf(failure)} <a href={`#/${view.path}`}>Start this view again.</a>
      </DeadEnd>
    );
  }
  return <view.Component key={view.path} address={address} navigate={navigate} />;
}

function Colophon() {
  return (
    <footer class="colophon">
      Every number is computed in this browser by a C++ core, running as WebAssembly on its{" "}
      {useCore().kernel} kernel. Nothing you type or drop leaves your computer.{" "}
      <a href="./licences.txt">Licences</a>
    </footer>
  );
}
