import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useCore } from "../core";
import { useDrawing } from "../drawing/hooks";
import { clamp, linearScale } from "../drawing/scales";
import { type Kind, shadeByValue, type Shading } from "../drawing/shading";
import { describeIndex, sequence } from "../drawing/shape";
import { abbreviate, typeset } from "../drawing/text";
import "../styles/heat-map.css";
import { MOST_ROWS, MOVES } from "./gridKeys";
import { layoutOf, Overview, type Sketch } from "./Overview";

/** What a cell needs for each character, and besides, where the page's type is 16 px. */
const CELL = { character: 7, margin: 8 };
/** An abbreviated float has up to six characters and a sign. */
const USUAL_CELL = 7 * CELL.character + CELL.margin;
/** An axis up to this long is written out whole, even if it then scrolls. */
const LONGEST_WHOLE_AXIS = 12;

export interface HeatMapProps {
  /** Names the grid for assistive technology, and heads it unless `title` does. */
  label: string;
  title?: ComponentChildren;
  caption?: ComponentChildren;
  kind: Kind;
  shape: readonly number[];
  values: ArrayLike<number>;
  shading?: Shading;
  /** Saves a pass over a large tensor, where a worker has made it already. */
  sketch?: Sketch;
  selected?: number;
  /** The cell to keep in sight where none is selected. */
  anchor?: number;
  /** Cells that take part in something; the others fade. */
  isLit?(flat: number): boolean;
  /** Cells that carry a corner mark, and the word for it. */
  marks?: ReadonlyMap<number, string>;
  onSelect?(flat: number): void;
}

/** A tensor as tinted numbers. A large one is a picture of the whole above a window of cells. */
export function HeatMap(props: HeatMapProps) {
  const { label, kind, shape, values, selected, isLit, marks, sketch, onSelect } = props;
  const zp = useCore();
  const { ref: figure, width } = useDrawing<HTMLElement>();
  const shading = useMemo(
    () => props.shading ?? (sketch ? shadeBySketch(sketch) : shadeByValue(zp, values)),
    [props.shading, values],
  );

  const { rows, columns } = layoutOf(shape);
  const focus = clamp(selected ?? props.anchor ?? 0, 0, values.length - 1);
  const focusRow = Math.floor(focus / columns);
  const focusColumn = focus % columns;
  const shownRows = useWindow(focusRow, rows, MOST_ROWS);
  const shownColumns = useWindow(focusColumn, columns, Math.max(Math.floor(width / USUAL_CELL), 2));
  const windowed = shownRows.length < rows || shownColumns.length < columns;
  const digitsOf = (value = NaN) =>
    zp.formatNumber(value, kind === "integer" ? "integer" : "float32");
  const texts = new Map(
    shownRows
      .flatMap((row) => shownColumns.map((column) => row * columns + column))
      .map((flat) => [
        flat,
        kind === "integer" ? typeset(digitsOf(values[flat])) : abbreviate(zp, values[flat] ?? NaN),
      ]),
  );
  const inSight = columnsThatFit(
    shownColumns.map((column) => shownRows.map((row) => texts.get(row * columns + column) ?? "")),
    width,
  );
  const scrolls = inSight < shownColumns.length;
  const [scrolledShare, setScrolledShare] = useState(0);
  const skipped = clamp(
    Math.round(scrolledShare * shownColumns.length),
    0,
    shownColumns.length - inSight,
  );
  const [firstColumn, lastColumn] = [shownColumns[skipped], shownColumns[skipped + inSight - 1]];
  const planeHeight = shape.length > 2 && columns === shape.at(-1) ? shape.at(-2) : undefined;

  // The keyboard's focus follows the selection, even when the window moves under it.
  const movedByKey = useRef(false);
  useLayoutEffect(() => {
    if (movedByKey.current) figure.current?.querySelector<HTMLElement>("[tabindex='0']")?.focus();
    movedByKey.current = false;

    const cell = figure.current?.querySelector<HTMLElement>("[aria-selected=true]");
    const pane = cell?.closest(".cells");
    if (cell && pane && scrolls) {
      const [inner, outer] = [cell.getBoundingClientRect(), pane.getBoundingClientRect()];
      pane.scrollLeft +=
        Math.min(inner.left - outer.left, 0) + Math.max(inner.right - outer.right, 0);
    }
  }, [focus, inSight]);

  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (!move || !onSelect || event.altKey || event.metaKey) return;
    event.preventDefault();
    const row = clamp(focusRow + move.down, 0, rows - 1);
    const next = row * columns + clamp(focusColumn + move.right, 0, columns - 1);
    movedByKey.current = next !== focus;
    onSelect(next);
  }

  function cell(flat: number) {
    const value = values[flat] ?? NaN;
    const mark = marks?.get(flat);
    return (
      <td
        key={flat}
        class={[isLit && (isLit(flat) ? "lit" : "unlit"), mark && "marked"]
          .filter(Boolean)
          .join(" ")}
        style={{ "--shade": shading(value) }}
        title={`${describeIndex(shape, flat)} = ${digitsOf(value)}${mark ? `, ${mark}` : ""}`}
        aria-selected={onSelect && flat === selected}
        tabIndex={onSelect && (flat === focus ? 0 : -1)}
        onClick={() => onSelect?.(flat)}
      >
        {texts.get(flat)}
      </td>
    );
  }

  return (
    <figure ref={figure} class={`heat-map ${kind}`}>
      <figcaption>
        <strong>{props.title ?? label}</strong> <span>{props.caption}</span>
      </figcaption>
      {values.length === 0 ? (
        <p class="empty">No values</p>
      ) : (
        <>
          {windowed && (
            <Overview
              {...{ values, rows, columns, shading, sketch, shownRows, shownColumns, onSelect }}
            />
          )}
          <div
            class={scrolls ? "cells scrolls" : "cells"}
            tabIndex={!onSelect && scrolls ? 0 : undefined}
            onScroll={({ currentTarget: pane }) =>
              setScrolledShare(pane.scrollLeft / pane.scrollWidth)
            }
          >
            <table
              role={onSelect ? "grid" : undefined}
              aria-label={label}
              style={{ "--columns": shownColumns.length, "--in-sight": inSight }}
              onKeyDown={onKeyDown}
            >
              <tbody>
                {shownRows.map((row) => (
                  <tr
                    key={row}
                    class={planeHeight && row % planeHeight === 0 ? "new-plane" : undefined}
                  >
                    {shownColumns.map((column) => cell(row * columns + column))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          {(windowed || scrolls) && (
            <p class="note">
              {shownRows.length < rows
                ? `Rows ${shownRows[0]}–${shownRows.at(-1)} of ${rows}, columns`
                : "Columns"}{" "}
              {firstColumn}–{lastColumn} of {columns}
            </p>
          )}
        </>
      )}
    </figure>
  );
}

/** All of them, or else as many as fit when each is as wide as the widest. */
function columnsThatFit(columns: readonly string[][], width: number): number {
  const needs = columns.map(
    (texts) => Math.max(...texts.map(({ length }) => length)) * CELL.character + CELL.margin,
  );
  if (needs.reduce((sum, need) => sum + need, 0) <= width) return columns.length;
  return Math.max(Math.floor(width / Math.max(...needs)), 1);
}

function shadeBySketch({ min, max }: Sketch): Shading {
  const scale = linearScale({ low: min, high: max }, 0, 1);
  return (value) => clamp(scale(value), 0, 1) || 0;
}

/** The positions shown along one axis. They move only as far as keeping `focus` in sight needs. */
function useWindow(focus: number, length: number, most: number): number[] {
  const start = useRef(0);
  const count = length <= LONGEST_WHOLE_AXIS ? length : Math.min(length, most);
  const inSight = clamp(start.current, focus - count + 1, focus) || 0;
  start.current = clamp(inSight, 0, length - count);
  return sequence(start.current, count);
}
