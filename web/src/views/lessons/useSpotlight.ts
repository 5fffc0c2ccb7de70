import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Scene } from "./script";

const MARGIN_PX = 24;
/** Once the student does one of these, the scrolling is theirs. */
const TAKING_OVER = ["wheel", "touchstart", "pointerdown", "keydown"] as const;

/**
 * Marks the part of a view that a scene is about, and scrolls it into sight. A view's code, files
 * and figures arrive in their own time, so this goes on as the view changes.
 */
export function useSpotlight(
  stageRef: RefObject<HTMLElement>,
  guideRef: RefObject<HTMLElement>,
  scene: Scene,
) {
  useLayoutEffect(() => {
    const [stage, guide] = [stageRef.current, guideRef.current];
    if (!stage || !guide) return undefined;
    const root = document.documentElement;
    let lit: Element[] = [];
    let steering = true;

    const light = (elements: Element[]) => {
      for (const element of lit)
        element.toggleAttribute("data-spotlit", elements.includes(element));
      for (const element of elements) element.toggleAttribute("data-spotlit", true);
      lit = elements;
    };
    const update = () => {
      const part = stage.querySelector(`[data-part="${scene.part}"]`);
      const steps = (scene.steps ?? []).flatMap((id) => [
        ...(part?.querySelectorAll(`li[data-step="${id}"]`) ?? []),
      ]);
      light(part && steps.length === 0 ? [part] : steps);
      const covered = coveredHeight(guide, stage);
      // This keeps the keyboard's focus, too, from landing under the text.
      root.style.scrollPaddingTop = `${covered + MARGIN_PX}px`;
      // Beside the text, the part is brought level with it.
      const level = covered > 0 ? covered + MARGIN_PX : parseFloat(getComputedStyle(guide).top);
      if (part && steering) bringIntoSight(part, lit, level, covered);
    };

    const listeners = new AbortController();
    for (const type of TAKING_OVER) {
      addEventListener(type, () => (steering = false), { passive: true, signal: listeners.signal });
    }
    const sizes = new ResizeObserver(update);
    const contents = new MutationObserver(update);
    sizes.observe(stage);
    sizes.observe(guide);
    contents.observe(stage, { childList: true, subtree: true });
    return () => {
      listeners.abort();
      sizes.disconnect();
      contents.disconnect();
      light([]);
      root.style.scrollPaddingTop = "";
    };
  }, [scene]);
}

/** How much of the top of the window the text takes, where it lies over the view. */
function coveredHeight(guide: HTMLElement, stage: HTMLElement): number {
  const beside = guide.getBoundingClientRect().right <= stage.getBoundingClientRect().left;
  return beside || getComputedStyle(guide).position !== "sticky" ? 0 : guide.offsetHeight;
}

/** Scrolls the top of the part to `level`, or further if lit elements would lie below the window. */
function bringIntoSight(part: Element, lit: readonly Element[], level: number, covered: number) {
  const boxes = lit.map((element) => element.getBoundingClientRect());
  const litTop = scrollY + Math.min(...boxes.map(({ top }) => top));
  const litBottom = scrollY + Math.max(...boxes.map(({ bottom }) => bottom));
  const toShowEnd = litBottom + MARGIN_PX - innerHeight;
  const toShowPart = scrollY + part.getBoundingClientRect().top - level;
  const top = Math.min(Math.max(toShowPart, toShowEnd), litTop - covered - MARGIN_PX);
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

  // scrollIntoView would also scroll a page that embeds this one.
  scrollTo({ top, behavior: calm ? "instant" : "smooth" });
}
