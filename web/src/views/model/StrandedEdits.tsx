/** Edits whose file is not the one that is open. */

import { countOf } from "../../drawing/text";
import { type Edit, formatEdits } from "./edits";
import { Name } from "./Name";

/** While their file cannot be read. */
export function WaitingEdits({ edits }: { edits: readonly Edit[] }) {
  if (edits.length === 0) return null;
  return (
    <p class="note">
      The link still holds your {countOf(edits.length, "edit")}:{" "}
      <Name>{formatEdits(edits).replaceAll(";", "; ")}</Name>
    </p>
  );
}

/** Once another file has taken its place. */
export function DroppedEdits({ onRestore }: { onRestore(): void }) {
  return (
    <p class="note" role="status">
      Your edits were made to another file, or to this one before it changed, so they are left out.{" "}
      <button type="button" class="model-link" onClick={onRestore}>
        Apply the edits again
      </button>
    </p>
  );
}
