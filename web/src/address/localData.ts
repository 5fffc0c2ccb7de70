/** Data that stays out of the link. The address holds only a token such as `local:k3x9a1`. */

import type { DType, ParsedTensor } from "zeropoint";

export interface LocalData {
  content: string | Uint8Array;
  /** A file's name. Text without one is still shown in its field. */
  name?: string;
  /** Kept so that a large file is read once. */
  parsed?: ParsedTensor;
  /** The same as codes of a dtype, which decides what 0xFF means. */
  parsedAs?: Partial<Record<DType, ParsedTensor>>;
}

/** Longer text would make a link that mail and chat programs cut short. */
export const LONGEST_LINKED_TEXT = 2000;

const PREFIX = "local:";
/** Older data is kept for the back button, within these bounds. */
const MOST_ENTRIES = 200;
const MOST_BYTES = 256 * 1024 * 1024;

/** One view uses a few entries at once, and those must stay whatever their size. */
const MOST_IN_USE = 4;
const LONGEST_KEPT_TEXT = 500_000;
const STORAGE_KEY = "zeropoint.texts";

const store = new Map<string, LocalData>(keptFromBefore());

export function isLocalToken(text: string): boolean {
  return text.startsWith(PREFIX);
}

export function localToken(id: string): string {
  return PREFIX + id;
}

export function holdLocally(data: LocalData): string {
  const token = localToken(Math.random().toString(36).slice(2, 8));
  store.set(token, data);
  forgetOldest();
  return token;
}

/** The newest texts, as far as the tab's storage takes them. A file can be opened again. */
export function keepForReload() {
  const texts = [...store].filter(
    ([, { content }]) => typeof content === "string" && content.length <= LONGEST_KEPT_TEXT,
  );
  const newest = texts
    .slice(-MOST_IN_USE)
    .map(([token, { content, name }]) => [token, { content, name }]);
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(newest));
  } catch {
    // A private window or a frame may refuse storage.
  }
}

function keptFromBefore(): [string, LocalData][] {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]") as [string, LocalData][];
  } catch {
    // As above, and a worker has none.
    return [];
  }
}

export function findLocalData(token: string): LocalData | undefined {
  const data = store.get(token);
  // Moving it to the end marks it as the most recently used.
  if (data && store.delete(token)) store.set(token, data);
  return data;
}

function forgetOldest() {
  let bytes = [...store.values()].reduce((sum, data) => sum + data.content.length, 0);
  for (const [token, data] of store) {
    if (store.size <= MOST_IN_USE || (store.size <= MOST_ENTRIES && bytes <= MOST_BYTES)) return;
    store.delete(token);
    bytes -= data.content.length;
  }
}
