import { useEffect, useState } from "preact/hooks";
import { Progress } from "../../work/Progress";
import type { Work } from "../../work/useWorker";
import "../../work/activity.css";

/** Every selection is a job, and only a slow one is worth announcing. */
const QUIET_MS = 200;

interface WorkStatusProps {
  work: Pick<Work<unknown>, "progress" | "cancel">;
  /** The name of a file that is being tried. */
  opening: string | undefined;
  onResume(): void;
}

/** The worker's progress, and the way back after a cancel. */
export function WorkStatus({ work, opening, onResume }: WorkStatusProps) {
  const busy = work.progress !== undefined;
  const [slow, setSlow] = useState(false);
  const [cancelled, setCancelled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(busy), busy ? QUIET_MS : 0);
    return () => clearTimeout(timer);
  }, [busy]);
  useEffect(() => setCancelled(false), [opening]);

  function resume() {
    setCancelled(false);
    onResume();
  }

  return (
    <div class="activity model-activity" data-busy={busy}>
      {busy && slow ? (
        <Progress
          label={opening === undefined ? "Working on the model" : `Opening ${opening}`}
          work={work}
          onCancel={() => setCancelled(opening === undefined)}
        />
      ) : (
        cancelled && (
          <div>
            <span role="alert">Cancelled, so what is shown may be incomplete.</span>
            <button type="button" onClick={resume}>
              Try again
            </button>
          </div>
        )
      )}
    </div>
  );
}
