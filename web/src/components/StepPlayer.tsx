import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Step } from "zeropoint";
import { Icon } from "./Icon";
import { StepList } from "./StepList";

/** Long enough to read a sentence. */
const STEP_DURATION_MS = 3000;

/** Going through the steps is one change to a link, however slowly they come. */
export const STEPPING = { continuous: true, longestPauseMs: Infinity };

interface StepPlayerProps {
  label: string;
  steps: readonly Step[];
  active: number | null;
  onSelect(position: number | null): void;
}

export type Playback = ReturnType<typeof usePlayback>;

/** Moves through `count` steps. Before the first and after the last, none is chosen. */
export function usePlayback(
  count: number,
  active: number | null,
  onSelect: StepPlayerProps["onSelect"],
) {
  const [playing, setPlaying] = useState(false);
  const last = count - 1;
  const current = active !== null && active <= last ? active : null;
  const following = current === null ? 0 : current < last ? current + 1 : null;
  const preceding = current === null ? last : current > 0 ? current - 1 : null;

  // The numbers may change while a step is shown, and the next must build on the new ones.
  const latest = useRef(onSelect);
  latest.current = onSelect;
  useEffect(() => {
    if (!playing) return undefined;
    const timer = setTimeout(() => {
      latest.current(following);
      if (following === null) setPlaying(false);
    }, STEP_DURATION_MS);
    return () => clearTimeout(timer);
  }, [playing, following]);

  function select(position: number | null) {
    setPlaying(false);
    onSelect(position);
  }

  return {
    current,
    playing,
    select,
    back: () => select(preceding),
    forward: () => select(following),
    togglePlaying() {
      if (!playing && (current === null || current === last)) onSelect(0);
      setPlaying(!playing);
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.altKey || event.metaKey || !/^Arrow(Left|Right)$/.test(event.key)) return;
      event.preventDefault();
      select(event.key === "ArrowRight" ? following : preceding);
    },
  };
}

export function PlayerBar(props: { playback: Playback; children?: ComponentChildren }) {
  const { playing, back, forward, togglePlaying } = props.playback;
  return (
    <div class="player-bar">
      {props.children}
      <button type="button" aria-label="Previous step" onClick={back}>
        <Icon path="M10 3 5 8l5 5" />
      </button>
      <button type="button" class="primary" onClick={togglePlaying}>
        <Icon path={playing ? "M5 3v10M11 3v10" : "M5 3v10l8-5z"} />
        {playing ? "Pause" : "Play"}
      </button>
      <button type="button" aria-label="Next step" onClick={forward}>
        <Icon path="m6 3 5 5-5 5" />
      </button>
    </div>
  );
}

/** Steps that go forward, back and play. */
export function StepPlayer({ label, steps, active, onSelect }: StepPlayerProps) {
  const playback = usePlayback(steps.length, active, onSelect);
  const { current } = playback;
  return (
    <div class="player" onKeyDown={playback.onKeyDown}>
      <PlayerBar playback={playback}>
        <span class="eyebrow">{label}</span>
      </PlayerBar>
      <StepList label={label} steps={steps} active={current} onSelect={playback.select} />
      <p class="visually-hidden" aria-live="polite">
        {current !== null && steps[current]?.explanation}
      </p>
    </div>
  );
}

/** A player whose position is no part of the link. */
export function LocalStepPlayer(props: Pick<StepPlayerProps, "label" | "steps">) {
  const [active, setActive] = useState<number | null>(null);
  return <StepPlayer {...props} active={active} onSelect={setActive} />;
}
