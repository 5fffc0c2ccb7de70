/** How a tensor, or one plane of it, is laid out in rows and columns. */

import { sizeOf } from "../../../drawing/shape";

export interface Sheet {
  rows: number;
  columns: number;
  /** The flat position of the first cell, and the distances to the cells below and beside. */
  origin: number;
  rowStride: number;
  columnStride: number;
  /** A long vector continues from row to row, and its last row may be short. */
  wrapped: boolean;
  /** Of the whole tensor. */
  size: number;
}

/** A tensor in small: a sample of its values, on a grid of its own. */
export interface Thumbnail {
  rows: number;
  columns: number;
  values: Float32Array;
}

const WRAPPED_COLUMNS = 5;

function contiguous(size: number, columns: number, wrapped: boolean): Sheet {
  const rows = columns > 0 ? Math.ceil(size / columns) : 0;
  return { rows, columns, origin: 0, rowStride: columns, columnStride: 1, wrapped, size };
}

/** The first axis runs down and the others across, so that a row of weights is one filter. */
export function wholeSheet(shape: readonly number[]): Sheet {
  const size = sizeOf(shape);
  const [rows = 1, ...others] = shape.filter((length) => length !== 1);
  return others.length > 0
    ? contiguous(size, sizeOf(others), false)
    : contiguous(size, Math.min(rows, WRAPPED_COLUMNS), rows > WRAPPED_COLUMNS);
}

/** One channel of one image. */
export function planeSheet(
  shape: readonly number[],
  channelsLast: boolean,
  image: number,
  channel: number,
): Sheet {
  const [rows = 1, columns = 1] = shape.slice(channelsLast ? 1 : 2);
  const columnStride = channelsLast ? (shape[3] ?? 1) : 1;
  return {
    rows,
    columns,
    origin: image * sizeOf(shape.slice(1)) + channel * (channelsLast ? 1 : rows * columns),
    rowStride: columns * columnStride,
    columnStride,
    wrapped: false,
    size: sizeOf(shape),
  };
}

export function flatAt(sheet: Sheet, row: number, column: number): number {
  return sheet.origin + row * sheet.rowStride + column * sheet.columnStride;
}

export function placeOf(sheet: Sheet, flat: number): { row: number; column: number } {
  const offset = flat - sheet.origin;
  const row = Math.floor(offset / sheet.rowStride);
  return { row, column: Math.floor((offset - row * sheet.rowStride) / sheet.columnStride) };
}

/** Samples a sheet evenly, to at most `mostRows` by `mostColumns`. */
export function thumbnailOf(
  sheet: Sheet,
  valueAt: (flat: number) => number | undefined,
  mostRows: number,
  mostColumns: number,
): Thumbnail {
  const rows = Math.min(sheet.rows, mostRows);
  const columns = Math.min(sheet.columns, mostColumns);
  const values = Float32Array.from({ length: rows * columns }, (_, pixel) => {
    const row = Math.floor((Math.floor(pixel / columns) * sheet.rows) / rows);
    const column = Math.floor(((pixel % columns) * sheet.columns) / columns);
    return valueAt(flatAt(sheet, row, column)) ?? NaN;
  });
  return { rows, columns, values };
}
