import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MOST_ROWS, MOVES } from "../../../components/gridKeys";
import { useCore } from "../../../core";
import { useWidth } from "../../../drawing/hooks";
import { clamp } from "../../../drawing/scales";
import type { Kind, Shading } from "../../../drawing/shading";
import { describeIndex, sequence } from "../../../drawing/shape";
import { abbreviate, typeset } from "../../../drawing/text";
import { Picture } from "./Picture";
import { flatAt, placeOf, type Sheet, type Thumbnail } from "./sheet";
import "./grid.css";

const MOST_COLUMNS = 16;
/** In rem: the row headings, a cell's padding, and one digit. */
const HEADING_WIDTH = 1.4;
const CELL_PADDING = 0.4;
const DIGIT_WIDTH = 0.42;

export interface GridProps {
  label: string;
  kind: Kind;
  shape: readonly number[];
  sheet: Sheet;
  /** The length of the longest number, which decides how many columns fit. */
  digits: number;
  /** Undefined while a value is on its way. */
  valueAt(flat: number): number | undefined;
  shading: Shading;
  selected: number;
  /** Cells that take part in something; the others fade. */
  isLit?(flat: number): boolean;
  /** The words for a cell's corner mark. */
  markOf?(flat: number): string | undefined;
  onSelect(flat: number): void;
  /** The whole sheet in small, or what stands above the cells in its place. */
  overview: Thumbnail | undefined;
  children?: ComponentChildren;
}

/** A window of cells with their true indices. Unlike a HeatMap, it never holds the whole tensor. */
export function Grid(props: GridProps) {
  const { label, kind, shape, sheet, selected, isLit, onSelect, overview } = props;
  const zp = useCore();
  const [box, width] = useWidth();
  const focus = placeOf(sheet, selected);
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const fitting = (width / rem - HEADING_WIDTH) / (CELL_PADDING + DIGIT_WIDTH * props.digits);
  const rows = useWindow(focus.row, sheet.rows, MOST_ROWS);
  const columns = useWindow(
    focus.column,
    sheet.columns,
    clamp(Math.floor(fitting), 2, MOST_COLUMNS),
  );

  // The keyboard's focus follows the selection, even when the window moves under it.
  const movedByKey = useRef(false);
  useLayoutEffect(() => {
    if (movedByKey.current) box.current?.querySelector<HTMLElement>("td[tabindex='0']")?.focus();
    movedByKey.current = false;
  }, [selected]);

  function select(row: number, column: number) {
    const flat = flatAt(sheet, clamp(row, 0, sheet.rows - 1), clamp(column, 0, sheet.columns - 1));
    onSelect(Math.min(flat, sheet.size - 1));
  }

  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    movedByKey.current = true;
    select(focus.row + move.down, focus.column + move.right);
  }

  function onOverviewClick(event: MouseEvent & { currentTarget: HTMLElement }) {
    const { top, left, height, width } = event.currentTarget.getBoundingClientRect();
    select(
      Math.floor(((event.clientY - top) / height) * sheet.rows),
      Math.floor(((event.clientX - left) / width) * sheet.columns),
    );
  }

  function cell(flat: number) {
    if (flat >= sheet.size) return <td key={flat} class="absent" />;
    const value = props.valueAt(flat);
    const digits =
      value === undefined ? "" : zp.formatNumber(value, kind === "integer" ? "integer" : "float32");
    const mark = props.markOf?.(flat);
    return (
      <td
        key={flat}
        class={[isLit && (isLit(flat) ? "lit" : "unlit"), mark && "marked"]
          .filter(Boolean)
          .join(" ")}
        style={{ "--shade": props.shading(value ?? NaN) }}
        title={`${describeIndex(shape, flat)} = ${digits}${mark ? `, ${mark}` : ""}`}
        aria-selected={flat === selected}
        tabIndex={flat === selected ? 0 : -1}
        onClick={() => onSelect(flat)}
      >
        {kind === "integer" || value === undefined ? typeset(digits) : abbreviate(zp, value)}
      </td>
    );
  }

  const percent = (part: number | undefined, whole: number) => `${(100 * (part ?? 0)) / whole}%`;
  return (
    <div ref={box} class={`model-grid ${kind}`}>
      {props.children ?? (
        <div class="model-overview" aria-hidden="true" onClick={onOverviewClick}>
          {overview && <Picture thumbnail={overview} shading={props.shading} />}
          {(rows.length < sheet.rows || columns.length < sheet.columns) && (
            <div
              style={{
                top: percent(rows[0], sheet.rows),
                left: percent(columns[0], sheet.columns),
                height: percent(rows.length, sheet.rows),
                width: percent(columns.length, sheet.columns),
              }}
            />
          )}
        </div>
      )}
      <table role="grid" aria-label={label} onKeyDown={onKeyDown}>
        <thead>
          <tr>
            <th scope="col">
              <span class="visually-hidden">Row</span>
            </th>
            {columns.map((column) => (
              <th key={column} scope="col">
                {sheet.wrapped ? `+${column}` : column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ "--columns": columns.length }}>
          {rows.map((row) => (
            <tr key={row}>
              <th scope="row">{sheet.wrapped ? row * sheet.columns : row}</th>
              {columns.map((column) => cell(flatAt(sheet, row, column)))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The positions shown along one axis. They follow a step of `focus`, and centre on a leap. */
function useWindow(focus: number, length: number, most: number): number[] {
  const last = useRef({ start: 0, focus: 0 }).current;
  const count = Math.min(length, most);
  const nearest = clamp(last.start, focus - count + 1, focus);
  const leaps = nearest !== last.start && Math.abs(focus - last.focus) > 1;
  last.start = clamp(leaps ? focus - Math.floor(count / 2) : nearest, 0, length - count);
  last.focus = focus;
  return sequence(last.start, count);
}
