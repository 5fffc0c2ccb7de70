import { useEffect, useState } from "preact/hooks";

/** The first of the page's problems, if none of them is on the screen. */
function findUnseen(): HTMLElement | undefined {
  const problems = [...document.querySelectorAll<HTMLElement>("main .problem[role=alert]")].filter(
    (problem) => problem.textContent && problem.getClientRects().length > 0,
  );
  const isSeen = (problem: HTMLElement) => {
    const { top, bottom } = problem.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  return problems.some(isSeen) ? undefined : problems[0];
}

/** Repeats a problem at the foot of the window while it is out of sight, and leads to it. */
export function UnseenProblem() {
  const [message, setMessage] = useState<string>();
  useEffect(() => {
    let frame = 0;
    const look = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setMessage(findUnseen()?.textContent ?? undefined));
    };
    const observer = new MutationObserver(look);
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
    addEventListener("scroll", look, { passive: true });
    look();
    return () => {
      observer.disconnect();
      removeEventListener("scroll", look);
    };
  }, []);

  // The style sheet shows the message, so a screen reader meets it only once.
  return message === undefined ? null : (
    <button
      type="button"
      class="unseen-problem"
      aria-label="Go to the problem"
      data-message={message}
      onClick={() => findUnseen()?.scrollIntoView({ block: "center" })}
    />
  );
}
