import { useEffect, useState } from "preact/hooks";
import type { Step } from "zeropoint";
import { Icon } from "./Icon";
import { StepList } from "./StepList";

const STEP_DURATION_MS = 2200;

interface StepPlayerProps {
  label: string;
  steps: readonly Step[];
  active: number | null;
  onSelect(position: number | null): void;
}

/** Steps that go forward, back and play. */
export function StepPlayer({ label, steps, active, onSelect }: StepPlayerProps) {
  const [playing, setPlaying] = useState(false);
  const last = steps.length - 1;
  const current = active !== null && active <= last ? active : null;
  const following = current === null ? 0 : current < last ? current + 1 : null;
  const preceding = current === null ? last : current > 0 ? current - 1 : null;

  useEffect(() => {
    if (!playing) return undefined;
    const timer = setTimeout(() => {
      onSelect(following);
      if (following === null) setPlaying(false);
    }, STEP_DURATION_MS);
    return () => clearTimeout(timer);
  }, [playing, following]);

  function select(position: number | null) {
    setPlaying(false);
    onSelect(position);
  }

  function togglePlaying() {
    if (!playing && (current === null || current === last)) onSelect(0);
    setPlaying(!playing);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey || !/^Arrow(Left|Right)$/.test(event.key)) return;
    event.preventDefault();
    select(event.key === "ArrowRight" ? following : preceding);
  }

  return (
    <div class="player" onKeyDown={onKeyDown}>
      <div class="player-bar">
        <span class="eyebrow">{label}</span>
        <button type="button" aria-label="Previous step" onClick={() => select(preceding)}>
          <Icon path="M10 3 5 8l5 5" />
        </button>
        <button type="button" class="primary" onClick={togglePlaying}>
          <Icon path={playing ? "M5 3v10M11 3v10" : "M5 3v10l8-5z"} />
          {playing ? "Pause" : "Play"}
        </button>
        <button type="button" aria-label="Next step" onClick={() => select(following)}>
          <Icon path="m6 3 5 5-5 5" />
        </button>
      </div>
      <StepList label={label} steps={steps} active={current} onSelect={select} />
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
