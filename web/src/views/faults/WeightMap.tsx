import { useMemo } from "preact/hooks";
import type { QuantizedTensor } from "zeropoint";
import { useWidth } from "../../drawing/hooks";
import { clamp } from "../../drawing/scales";
import { shadeByMagnitude } from "../../drawing/shading";
import { sheetOf } from "../../drawing/shape";
import { typeset } from "../../drawing/text";
import { ARROWS } from "../../components/pad/Pad";
import type { BeforeAndAfter } from "./readFaults";

const NARROWEST_NUMBERED_CELL = 27;

interface WeightMapProps extends BeforeAndAfter<QuantizedTensor> {
  label: string;
  selected: number;
  onSelect(index: number): void;
}

/** All of a layer's weight codes at once. Where numbers do not fit, shape gives the sign. */
export function WeightMap({ label, sound, faulty, selected, onSelect }: WeightMapProps) {
  const [map, width] = useWidth();
  const { rows, columns } = sheetOf(faulty.shape);
  const numbered = width / columns >= NARROWEST_NUMBERED_CELL;
  const [row, column] = [Math.floor(selected / columns), selected % columns];

  const cells = useMemo(() => {
    const shade = shadeByMagnitude(-faulty.clampMin);
    return Array.from(faulty.codes, (code, flat) => (
      <i
        key={flat}
        class={[code < 0 ? "negative" : "", code === sound.codes[flat] ? "" : "struck"].join(" ")}
        style={{ "--shade": shade(code) }}
      >
        {numbered && typeset(String(code))}
      </i>
    ));
  }, [sound, faulty, numbered]);

  const select = (toRow: number, toColumn: number) =>
    onSelect(clamp(toRow, 0, rows - 1) * columns + clamp(toColumn, 0, columns - 1));

  function onClick(event: MouseEvent) {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    select(
      Math.floor(((event.clientY - box.top) / box.height) * rows),
      Math.floor(((event.clientX - box.left) / box.width) * columns),
    );
  }

  function onKeyDown(event: KeyboardEvent) {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    select(row + arrow.y, column + arrow.x);
  }

  return (
    <>
      <div
        ref={map}
        class={numbered ? "weight-map integer numbered" : "weight-map integer"}
        style={{ "--rows": rows, "--columns": columns }}
        role="application"
        aria-label={`${label}. The arrow keys pick one.`}
        tabIndex={0}
        onClick={onClick}
        onKeyDown={onKeyDown}
      >
        <div aria-hidden="true">{cells}</div>
        <span class="weight-cursor" style={{ "--row": row, "--column": column }} />
      </div>
      <p class="note">
        Each row weighs the layer’s {columns} inputs for one of its {rows} outputs. A stronger tint
        is further from 0{numbered ? "." : "; a round weight is negative."}
      </p>
    </>
  );
}
