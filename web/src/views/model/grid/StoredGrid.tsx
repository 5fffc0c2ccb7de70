import { useMemo } from "preact/hooks";
import { useCore } from "../../../core";
import { shadeByValue } from "../../../drawing/shading";
import { Problem } from "../Problem";
import { Grid, type GridProps } from "./Grid";
import { wholeSheet } from "./sheet";
import { kindOf, type Stored } from "./useStored";

/** The characters that the longest number of a dtype takes. */
export function digitsOf(dtype: string): number {
  if (dtype.includes("float")) return 7;
  if (/(32|64)$/.test(dtype)) return 8;
  return dtype.endsWith("16") ? 6 : 4;
}

/** A tensor of the file, as it is stored. */
export function StoredGrid(
  props: { stored: Stored } & Pick<GridProps, "label" | "isLit" | "onSelect">,
) {
  const { stored, ...rest } = props;
  const { tensor, selected, overview, near, changes, problem } = stored;
  const zp = useCore();
  const shading = useMemo(() => shadeByValue(zp, overview?.values ?? [0]), [overview]);
  const sheet = wholeSheet(tensor.shape);
  if (problem) return <Problem>{problem}</Problem>;
  if (sheet.size === 0) return <p class="model-vacancy">No values</p>;
  return (
    <Grid
      {...rest}
      {...{ sheet, shading, selected, overview }}
      kind={kindOf(tensor)}
      shape={tensor.shape}
      digits={digitsOf(tensor.packing ? "int8" : tensor.dtype)}
      valueAt={(flat) => near?.values.get(flat)}
      markOf={(flat) => (changes.has(flat) ? `changed from ${changes.get(flat)?.oldCode}` : "")}
    />
  );
}
