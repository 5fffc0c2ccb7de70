import { derivedName, download } from "../../components/download";
import { Problem } from "./Problem";
import { useAction, useSession } from "./session";

/** Downloads the model in its own format, with the edits. */
export function SaveButton() {
  const { source } = useSession().state;
  const { problem, start } = useAction();
  const save = () =>
    start(
      (worker, state) => worker.save(state),
      (file) => download(file, derivedName(source.name, "edited")),
    );
  return (
    <>
      <button type="button" class="primary" onClick={() => void save()}>
        Download the edited file
      </button>
      <Problem>{problem}</Problem>
    </>
  );
}
