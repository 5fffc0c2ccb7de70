import { useMemo } from "preact/hooks";
import type { Change, ModelTensor } from "zeropoint/models";
import type { Kind } from "../../../drawing/shading";
import { flatIndex, sizeOf } from "../../../drawing/shape";
import { useAnswer, useSession } from "../session";
import type { Neighbourhood, ParamsSummary } from "../worker/stored";
import type { Thumbnail } from "./sheet";

export const OVERVIEW = { rows: 64, columns: 192 };

/** What the page knows of a tensor in the file, around one selected element. */
export interface Stored {
  tensor: ModelTensor;
  selected: number;
  overview: Thumbnail | undefined;
  /** Null for a tensor with no scale. */
  summary: ParamsSummary | null | undefined;
  near: Neighbourhood | undefined;
  /** The first change to each element, which has the code that is in the file. */
  changes: ReadonlyMap<number, Change>;
  problem: string | undefined;
}

export function kindOf({
  dtype,
  packing,
}: Pick<ModelTensor, "dtype"> & Partial<ModelTensor>): Kind {
  return dtype.includes("float") && !packing ? "real" : "integer";
}

export function useStored(tensor: ModelTensor | undefined, selected: number): Stored | undefined {
  const { edits } = useSession().state;
  const readable = tensor && sizeOf(tensor.shape) > 0 ? tensor : undefined;
  const near = useAnswer(
    readable &&
      (async (worker, state) => ({
        ...(await worker.neighbourhood(state, readable, selected)),
        changes: await worker.changesTo(state, readable.name),
      })),
    [tensor, selected, edits],
  );
  const summary = useAnswer(tensor && ((worker, state) => worker.summary(state, tensor.name)), [
    tensor,
  ]);
  const overview = useAnswer(
    readable &&
      ((worker, state) => worker.thumbnail(state, readable, OVERVIEW.rows, OVERVIEW.columns)),
    [tensor, edits],
  );
  const changes = useMemo(() => {
    const own = near.value?.changes.filter((change) => change.tensor === tensor?.name) ?? [];
    return new Map(own.reverse().map((one) => [flatIndex(tensor?.shape ?? [], one.index), one]));
  }, [near.value]);

  return (
    tensor && {
      tensor,
      selected,
      overview: overview.value,
      summary: summary.value,
      near: near.value,
      changes,
      problem: near.problem,
    }
  );
}
