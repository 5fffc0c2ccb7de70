/** Parts of a stored tensor. The page is never sent more of one than it draws. */

import type { Params } from "zeropoint";
import type { Decoding, Model, ModelTensor } from "zeropoint/models";
import { clamp } from "../../../drawing/scales";
import { sequence, sizeOf } from "../../../drawing/shape";
import { flatAt, placeOf, type Thumbnail, thumbnailOf, wholeSheet } from "../grid/sheet";

/** More than any window shows to either side of its selected cell. */
const NEAR_ROWS = 16;
const NEAR_COLUMNS = 32;
/** Sampling reads this much at a time, which is cheaper than a call for each value. */
const SAMPLING_RUN = 256;
/** The Tensor view works on the page's own thread, so it gets at most this many values. */
const MOST_EXCERPT_VALUES = 1 << 22;

/** A tensor's parameters without their long lists. */
export interface ParamsSummary extends Pick<Params, "axis" | "blockSize"> {
  scale: [least: number, greatest: number];
  zeroPoint: [least: number, greatest: number];
}

/** One element, and the values around it by flat position. */
export interface Neighbourhood {
  flat: number;
  values: Map<number, number>;
  /** Of this element alone. */
  params: Params | null;
  decoding: Decoding | null;
}

/** The leading part of a tensor: all of it, unless it is very large. */
export interface Excerpt {
  shape: number[];
  elements: Float64Array;
  params: Params | null;
}

const lastParams = new WeakMap<Model, { name: string; params: Params | null }>();

/** A tensor in blocks may have millions of scales, and one tensor is asked about many times. */
function paramsOf(model: Model, name: string): Params | null {
  let last = lastParams.get(model);
  if (last?.name !== name) lastParams.set(model, (last = { name, params: model.params(name) }));
  return last.params;
}

const listOf = (numbers: number | number[]) => (Array.isArray(numbers) ? numbers : [numbers]);

function extremes(numbers: number | number[]): [number, number] {
  const list = listOf(numbers);
  return [list.reduce((a, b) => Math.min(a, b)), list.reduce((a, b) => Math.max(a, b))];
}

export function summary(model: Model, name: string): ParamsSummary | null {
  const params = paramsOf(model, name);
  if (!params) return null;
  const { axis, blockSize, scale, zeroPoint } = params;
  return { axis, blockSize, scale: extremes(scale), zeroPoint: extremes(zeroPoint) };
}

export function thumbnail(
  model: Model,
  { name, shape }: ModelTensor,
  rows: number,
  columns: number,
): Thumbnail {
  const size = sizeOf(shape);
  let first = 0;
  let run: Float64Array = new Float64Array();
  function valueAt(flat: number) {
    if (flat < size && (flat < first || flat >= first + run.length)) {
      run = model.elements(name, (first = flat), SAMPLING_RUN);
    }
    return run[flat - first];
  }
  return thumbnailOf(wholeSheet(shape), valueAt, rows, columns);
}

export function neighbourhood(
  model: Model,
  { name, shape, packing }: ModelTensor,
  flat: number,
): Neighbourhood {
  const sheet = wholeSheet(shape);
  const { row, column } = placeOf(sheet, flat);
  const top = Math.max(row - NEAR_ROWS, 0);
  const left = Math.max(column - NEAR_COLUMNS, 0);
  const width = Math.min(column + NEAR_COLUMNS, sheet.columns) - left;
  const values = new Map<number, number>();
  for (const near of sequence(top, Math.min(row + NEAR_ROWS, sheet.rows) - top)) {
    const first = flatAt(sheet, near, left);
    model.elements(name, first, width).forEach((value, step) => values.set(first + step, value));
  }

  const params = paramsOf(model, name);
  const own = (numbers: number | number[]) => listOf(numbers)[model.groupOf(name, flat)] ?? NaN;
  return {
    flat,
    values,
    decoding: packing && model.explainDecode(name, flat),
    params: params && {
      ...params,
      scale: own(params.scale),
      zeroPoint: own(params.zeroPoint),
      axis: null,
      blockSize: 0,
    },
  };
}

/** The scales, zero points and biases of `count` channels, where the tensors have them. */
export function channels(
  model: Model,
  weight: string,
  bias: string | null,
  first: number,
  count: number,
) {
  const params = paramsOf(model, weight);
  const perChannel = params && params.axis !== null && params.blockSize === 0 ? params : undefined;
  const part = (numbers: number | number[] = []) => listOf(numbers).slice(first, first + count);
  return {
    first,
    scales: part(perChannel?.scale),
    zeroPoints: part(perChannel?.zeroPoint),
    biases: bias === null ? [] : [...model.elements(bias, first, count)],
  };
}

/** A packed tensor is decoded whole, so its excerpt has real values. */
export function excerpt(model: Model, { name, shape: whole, packing }: ModelTensor): Excerpt {
  const shape = whole.map((length, axis) => {
    const fitting = Math.floor(MOST_EXCERPT_VALUES / sizeOf(whole.slice(axis + 1)));
    return clamp(fitting, 1, length);
  });
  const size = sizeOf(shape);
  if (packing) {
    const elements = Float64Array.from(model.values(name).values.subarray(0, size));
    return { shape, elements, params: null };
  }
  const params = paramsOf(model, name);
  // The leading elements have the leading scales, however they are grouped.
  const part = (numbers: number | number[]) =>
    Array.isArray(numbers) && size > 0
      ? numbers.slice(0, model.groupOf(name, size - 1) + 1)
      : numbers;
  return {
    shape,
    elements: model.elements(name, 0, size),
    params: params && { ...params, scale: part(params.scale), zeroPoint: part(params.zeroPoint) },
  };
}
