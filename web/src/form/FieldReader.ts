import type { DType, ParsedTensor, Tensor, Zeropoint } from "zeropoint";
import { findLocalData, isLocalToken } from "../address/localData";
import { messageOf } from "../core";
import { type Feedback, isOn, type Values } from "./useForm";

/** An error that is already shown beside a field. */
export class FieldError extends Error {}

/** Turns a form's text into numbers with the core's parser, and ties each error to a field. */
export class FieldReader<Name extends string> {
  readonly feedback: Partial<Record<Name, Feedback>> = {};
  /** The text of every field that was read, which decides when to read again. */
  readonly seen = new Map<Name, string>();
  /** The fields that are wrong whatever the others hold. */
  readonly malformed = new Set<Name>();

  constructor(
    readonly zp: Zeropoint,
    private readonly values: Values<Name>,
  ) {}

  text(name: Name): string {
    this.seen.set(name, this.values[name]);
    return this.values[name];
  }

  /** A reader of the same form with some fields changed, whose feedback goes nowhere. */
  with(patch: Partial<Record<Name, string>>): FieldReader<Name> {
    return new FieldReader(this.zp, { ...this.values, ...patch });
  }

  isBlank(name: Name): boolean {
    return this.text(name).trim() === "";
  }

  /** Runs a call, and shows what it throws beside the field. */
  blame<Result>(name: Name, call: () => Result): Result {
    try {
      return call();
    } catch (error) {
      if (error instanceof FieldError) throw error;
      return this.refuse(name, messageOf(error));
    }
  }

  /** Adds a remark beside the field. */
  note(name: Name, note: string): void {
    const { notes = [], ...rest } = this.feedback[name] ?? {};
    this.feedback[name] = { ...rest, notes: [...notes, note] };
  }

  refuse(name: Name, problem: string): never {
    this.feedback[name] = { ...this.feedback[name], problem };
    throw new FieldError(problem);
  }

  flag(name: Name): boolean {
    return isOn(this.choice(name, ["", "0", "1", "false", "true"], "0 or 1"));
  }

  choice<Option extends string>(
    name: Name,
    options: readonly Option[],
    expected = options.join(" or "),
  ): Option {
    const text = this.text(name);
    const option = options.find((candidate) => candidate === text);
    if (option === undefined) this.malformed.add(name);
    return option ?? this.refuse(name, `The link says ${name}=${text}; it must be ${expected}.`);
  }

  tensor(name: Name, dtype?: DType): ParsedTensor {
    try {
      const tensor = this.parse(this.text(name), dtype);
      this.feedback[name] = { notes: tensor.notes };
      return tensor;
    } catch (error) {
      this.malformed.add(name);
      const isOneWord = !/[\s,]/.test(this.text(name).trim()) && !isLocalToken(this.text(name));
      return this.refuse(
        name,
        messageOf(error).replace(isOneWord ? /^line 1, column \d+: / : /^$/, ""),
      );
    }
  }

  /** The same where codes are wanted, which a quantized tensor's printout does not show. */
  codes(name: Name, dtype?: DType): Tensor {
    const { shape, values, params } = this.tensor(name, dtype);
    return { shape, values: params ? this.zp.quantize({ shape, values }, params).codes : values };
  }

  /** The field's numbers in one flat list; undefined where it is blank. */
  list(name: Name): number[] | undefined {
    return this.isBlank(name) ? undefined : Array.from(this.tensor(name).values);
  }

  /** One number, or a list where there are several. */
  oneOrMany(name: Name): number | number[] | undefined {
    const list = this.list(name);
    return list?.length === 1 ? list[0] : list;
  }

  optionalNumber(name: Name): number | undefined {
    const list = this.list(name);
    if (list && list.length !== 1) {
      this.refuse(name, `This takes one number, and there are ${list.length}.`);
    }
    return list?.[0];
  }

  number(name: Name): number {
    return this.optionalNumber(name) ?? this.refuse(name, "Type a number.");
  }

  private parse(text: string, dtype?: DType): ParsedTensor {
    if (!isLocalToken(text)) return this.zp.readTensor(text, { dtype });
    const data = findLocalData(text);
    if (!data) {
      throw new Error(
        "This link was made with a file, or with data too large for a link, which stayed in that browser tab. Drop or paste it here again.",
      );
    }
    if (!dtype) return (data.parsed ??= this.zp.readTensor(data.content));
    return ((data.parsedAs ??= {})[dtype] ??= this.zp.readTensor(data.content, { dtype }));
  }
}
