import type { Zeropoint } from "zeropoint";
import type { DataFile, Snippet } from "./example";

const WIDTH = 88;
const MOST_INLINE = 512;
const MOST_QUOTED = 64;

const ARRAYS = { float32: Float32Array, float64: Float64Array, int32: Int32Array };
export type ElementType = keyof typeof ARRAYS;

/** What the languages write differently. */
export interface Dialect {
  comment: string;
  indent: string;
  brackets: readonly [string, string];
  /** Takes digits that JavaScript would read, "NaN" and "Infinity" included. */
  literal(digits: string, type: ElementType): string;
  readFile(name: string, type: ElementType, count: number): string;
  /** A float32 as the program prints it. */
  printed(zp: Zeropoint, value: number): string;
}

/** A program being written. Only numbers and names that the core knows ever enter it. */
export class Listing {
  readonly lines: string[] = [];
  readonly files: DataFile[] = [];

  constructor(
    readonly zp: Zeropoint,
    private readonly dialect: Dialect,
  ) {}

  /** Adds lines, leaving out any that is `false`. */
  add(...lines: (string | false | undefined)[]) {
    this.lines.push(...lines.filter((line) => typeof line === "string"));
  }

  number(value: number, type: ElementType): string {
    const digits = type === "float32" ? this.float32Digits(Math.fround(value)) : String(value);
    return this.dialect.literal(digits, type);
  }

  /** A list with one row to a line; or, if it is long, the call that reads it from a file. */
  list(name: string, values: ArrayLike<number>, type: ElementType, columns = values.length) {
    const { indent, brackets, readFile } = this.dialect;
    if (!isInline(values)) {
      this.files.push({ name: `${name}.bin`, content: new ARRAYS[type](values) });
      return readFile(`${name}.bin`, type, values.length);
    }
    const items = Array.from(values, (value) => this.number(value, type));
    const oneLine = items.join(", ");
    const oneRow = columns === 1 || columns === items.length;
    if (oneRow && oneLine.length < WIDTH / 2) return brackets.join(oneLine);
    const rows = chunks(items, oneRow ? items.length : columns);
    const lines = rows.flatMap((row) => wrap(row.map((item) => `${item},`)));
    return brackets.join(`\n${lines.map((line) => `${indent}${line}\n`).join("")}`);
  }

  /** Adds the statement that prints `values`, and what it prints, or how that begins. */
  print(values: ArrayLike<number>, statement: string) {
    const { comment, printed } = this.dialect;
    const words = Array.from({ length: Math.min(values.length, MOST_QUOTED) }, (_, flat) => {
      const value = values[flat] ?? 0;
      return values instanceof Float32Array ? printed(this.zp, value) : String(value);
    });
    const opening =
      words.length < values.length ? `Prints ${values.length} values, which begin:` : "Prints:";
    this.add(statement, ...wrap([opening, ...words]).map((line) => `${comment} ${line}`));
  }

  snippet(lines: readonly string[] = this.lines): Snippet {
    return { code: `${lines.join("\n")}\n`, files: this.files };
  }

  /** The shortest digits, unless reading them by way of a double would give another float32. */
  private float32Digits(value: number): string {
    const shortest = this.zp.formatNumber(value);
    return Math.fround(Number(shortest)) === value ? shortest : String(value);
  }
}

export function isInline(values: ArrayLike<number>): boolean {
  return values.length <= MOST_INLINE;
}

/** "4" as "4.0", for languages where that makes it a float. */
export function withPoint(digits: string): string {
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}

/** Items between brackets: on one line where they fit, and otherwise one to a line. */
export function enclose(open: string, items: readonly string[], close: string, indent: string) {
  const oneLine = items.join(", ");
  if (oneLine.length < WIDTH - 32 && !oneLine.includes("\n")) return open + oneLine + close;
  const lines = items.map((item) => `${indent}${item.replaceAll("\n", `\n${indent}`)},\n`);
  return `${open.trimEnd()}\n${lines.join("")}${close.trimStart()}`;
}

function chunks(items: readonly string[], size: number): string[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, chunk) =>
    items.slice(chunk * size, (chunk + 1) * size),
  );
}

function wrap(words: readonly string[]): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.at(-1);
    if (last === undefined || last.length + word.length >= WIDTH - 8) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}
