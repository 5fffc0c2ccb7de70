/** Positions within a row-major tensor. */

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function flatIndex(shape: readonly number[], index: readonly number[]): number {
  return shape.reduce((flat, length, axis) => flat * length + (index[axis] ?? 0), 0);
}

export function indexOf(shape: readonly number[], flat: number): number[] {
  return shape.map((length, axis) => Math.floor(flat / sizeOf(shape.slice(axis + 1))) % length);
}

/** A tensor of any rank is drawn as a sheet, with its last axis across and the others down. */
export function sheetOf(shape: readonly number[]): { rows: number; columns: number } {
  return { rows: sizeOf(shape.slice(0, -1)), columns: shape.at(-1) ?? 1 };
}

export function describeShape(shape: readonly number[]): string {
  if (shape.length > 1) return shape.join(" × ");
  return sizeOf(shape) === 1 ? "1 value" : `${sizeOf(shape)} values`;
}

export function describeIndex(shape: readonly number[], flat: number): string {
  return `[${indexOf(shape, flat).join(", ")}]`;
}

/** `count` whole numbers, from `first` up. */
export function sequence(first: number, count: number): number[] {
  return Array.from({ length: Math.max(count, 0) }, (_, offset) => first + offset);
}
