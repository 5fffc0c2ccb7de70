import "./progress.css";
import type { Work } from "./useWorker";

/** Shows a worker's job, and offers to cancel it. It fades in late, so a quick job never flickers. */
export function Progress(props: {
  label: string;
  work: Pick<Work<unknown>, "progress" | "cancel">;
  onCancel?: () => void;
}) {
  const { label, work, onCancel } = props;
  if (work.progress === undefined) return null;
  const cancel = () => {
    work.cancel();
    onCancel?.();
  };
  return (
    <div class="progress">
      <span role="status">{label}</span>
      <progress aria-label={label} value={work.progress ?? undefined} />
      <button type="button" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}
