/** Decides whether a file is read in slices, and not copied into the module's memory. */

import type { FileContent, FileSlices } from "./types.js";

/** Up to this size a copy is quick, and stays good if the file changes on disk. */
const MOST_COPIED_BYTES = 64 << 20;

/** Only a worker has it. */
declare const FileReaderSync:
  (new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer }) | undefined;

async function hasSlicedFormat(file: Blob): Promise<boolean> {
  const start = new Uint8Array(await file.slice(0, 9).arrayBuffer());
  const text = String.fromCharCode(...start);
  return text.startsWith("GGUF") || text.endsWith("\0\0\0\0{");
}

export async function slicesOf(content: FileContent | FileSlices): Promise<FileSlices | undefined> {
  if (typeof content === "object" && content !== null && "read" in content) {
    if (!Number.isSafeInteger(content.size) || content.size < 0) {
      throw new Error(`the size ${String(content.size)} is not valid: it must be a count of bytes`);
    }
    return content;
  }
  if (
    !(content instanceof Blob) ||
    content.size <= MOST_COPIED_BYTES ||
    typeof FileReaderSync === "undefined" ||
    !(await hasSlicedFormat(content))
  ) {
    return undefined;
  }
  const reader = new FileReaderSync();
  return {
    size: content.size,
    read(offset, slice) {
      const piece = content.slice(offset, offset + slice.length);
      slice.set(new Uint8Array(reader.readAsArrayBuffer(piece)));
    },
  };
}
