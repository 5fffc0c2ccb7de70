const LONGEST_PART = 60;
/** Long enough for the browser to have taken the data over. */
const KEEP_URL_MS = 60_000;

/** A name from a file is text: nothing in it may act as a path, or hide the extension. */
function plain(part: string): string {
  return part
    .replace(/[^\p{L}\p{N}._-]+/gu, "_")
    .replace(/\.{2,}/g, "_")
    .replace(/^[._-]+/, "")
    .slice(0, LONGEST_PART);
}

/** "net.pt" with the part "edited" becomes "net-edited.pt". */
export function derivedName(fileName: string, part: string, extension?: string): string {
  const [, stem = "", ownExtension = "bin"] = /^(.*?)(?:\.(\w{1,16}))?$/s.exec(fileName) ?? [];
  const parts = [plain(stem) || "model", plain(part)].filter(Boolean);
  return `${parts.join("-")}.${extension ?? ownExtension}`;
}

export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}
