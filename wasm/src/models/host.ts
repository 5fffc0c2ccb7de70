/** What the readers need from JavaScript: files, inflation, and somewhere to write and report. */

import { Inflate } from "fflate";
import type { Native } from "../bindings.js";
import type { Callback, ModelBindings } from "./bindings.js";
import type { FileContent, Sink } from "./types.js";

const READ_BYTES = 8 << 20;
/** Deflate expands about a thousandfold at most, which bounds what one such piece can ask for. */
const DEFLATED_BYTES = 16 << 10;
const PROGRESS_STEP = 0.01;
const DAMAGED = "the file's compressed data is damaged";

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function callback<Arguments extends unknown[]>(
  call: (...args: Arguments) => unknown,
): Callback<Arguments> {
  return (...args) => {
    try {
      return call(...args);
    } catch (error) {
      return new Error(messageOf(error));
    }
  };
}

/** Passes progress on in steps that a person could see: a reader reports after every tensor. */
export function inSteps(onProgress: unknown): (fraction: number) => void {
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw new Error(`onProgress ${String(onProgress)} is not valid: it must be a function`);
  }
  let reported = -Infinity;
  return (fraction) => {
    if (fraction >= Math.min(reported + PROGRESS_STEP, 1) && fraction > reported) {
      reported = fraction;
      onProgress?.(fraction);
    }
  };
}

export function sizeOf(content: FileContent): number {
  if (content instanceof Blob) return content.size;
  if (content instanceof Uint8Array || content instanceof ArrayBuffer) return content.byteLength;
  throw new Error(
    `got ${typeof content === "string" ? "text" : String(content)} where a file's content is ` +
      "needed: pass a Uint8Array, an ArrayBuffer, a Blob or a File",
  );
}

/** Copies a file into wasm memory, and tells `onRead` of each run of bytes. */
export async function copyIn(
  call: ModelBindings,
  content: FileContent,
  onRead: (bytes: number) => void,
): Promise<Native> {
  const size = sizeOf(content);
  const file = call.allocateFile(size);
  if (content instanceof Blob) {
    for (let offset = 0; offset < size; offset += READ_BYTES) {
      const piece = new Uint8Array(await content.slice(offset, offset + READ_BYTES).arrayBuffer());
      call.bytesOf(file).set(piece, offset);
      onRead(piece.length);
    }
  } else {
    call.bytesOf(file).set(content instanceof Uint8Array ? content : new Uint8Array(content));
    onRead(size);
  }
  return file;
}

/** Inflates the start of a stream until `inflated` is full, and no further. */
export function inflate(deflated: Uint8Array, inflated: Uint8Array): void {
  let filled = 0;
  const stream = new Inflate((piece) => {
    const wanted = piece.subarray(0, inflated.length - filled);
    inflated.set(wanted, filled);
    filled += wanted.length;
  });
  try {
    for (let end = 0; end < deflated.length && filled < inflated.length;) {
      const piece = deflated.subarray(end, (end += DEFLATED_BYTES));
      stream.push(piece, end >= deflated.length);
    }
  } catch (cause) {
    throw new Error(`${DAMAGED}: ${messageOf(cause)}`, { cause });
  }
  if (filled < inflated.length) {
    throw new Error(`${DAMAGED}: it holds ${filled} bytes where ${inflated.length} are needed`);
  }
}

/** A dropped file knows no folder, so the last part of a name is enough. */
export function findExternal(files: ReadonlyMap<string, Native>, name: string): Native {
  const file = files.get(name) ?? files.get(name.split(/[/\\]/).at(-1) ?? "");
  if (!file) {
    throw new Error(`the model keeps data in the file "${name}", which was not given with it`);
  }
  return file;
}

/** The core lends each piece for the length of the call, so a sink gets a copy. */
export function writingTo(write: Sink): Callback<[Uint8Array]> {
  return callback((view: Uint8Array) => void write(view.slice()));
}

export function join(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
