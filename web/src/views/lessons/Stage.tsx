import type { RefObject } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { clickedAddress } from "../../address/clickedLink";
import { type Address, formatLink } from "../../address/link";
import type { Navigation } from "../../address/useAddress";
import { FramingContext } from "../../components/Framing";
import { playgrounds } from "../playgrounds";
import type { Scene } from "./script";
import { useSpotlight } from "./useSpotlight";

interface StageProps {
  scene: Scene;
  /** What the student has made of the scene. */
  changed: Address | undefined;
  /** The lesson's text, which covers the top of a narrow screen. */
  guide: RefObject<HTMLElement>;
  onChange: Navigation["navigate"];
}

/** A real view, whose address is kept inside the lesson's. */
export function Stage({ scene, changed, guide, onChange }: StageProps) {
  const stage = useRef<HTMLDivElement>(null);
  useSpotlight(stage, guide, scene);

  const fields = changed?.view === scene.view ? changed.fields : scene.fields;
  const link = formatLink(scene.view, fields);
  const address = useMemo(() => ({ view: scene.view, fields }), [link]);
  // A view may keep `navigate` from an earlier render, and so from an earlier step.
  const latest = useRef(onChange);
  latest.current = onChange;
  const navigate = useRef<Navigation["navigate"]>((next, options) =>
    latest.current(next, options),
  ).current;

  /** A view's links to itself stay in the lesson. */
  function followLink(event: MouseEvent) {
    const target = clickedAddress(event);
    if (target?.view !== scene.view) return;
    event.preventDefault();
    navigate(target, { replace: false });
  }

  const view = playgrounds.find(({ path }) => path === scene.view);
  if (!view) throw new Error(`There is no view called “${scene.view}”.`);
  return (
    <div class="lesson-stage">
      <div ref={stage} onClick={followLink}>
        <FramingContext.Provider value="lesson">
          <view.Component key={view.path} address={address} navigate={navigate} />
        </FramingContext.Provider>
      </div>
      <p class="lesson-exit note">
        <a href={link}>Open this example in the {view.title} view</a>
      </p>
    </div>
  );
}
