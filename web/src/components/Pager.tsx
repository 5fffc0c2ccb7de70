import { useState } from "preact/hooks";

export interface Page {
  first: number;
  /** One past the last item shown. */
  end: number;
  total: number;
  size: number;
  /** Turns to the page that holds this item. */
  show(item: number): void;
}

export function usePage(total: number, size: number): Page {
  const [wanted, show] = useState(0);
  const first = Math.floor(Math.max(Math.min(wanted, total - 1), 0) / size) * size;
  return { first, end: Math.min(first + size, total), total, size, show };
}

export function Pager({ page, noun }: { page: Page; noun: string }) {
  const { first, end, total, size, show } = page;
  if (total <= size) return null;
  return (
    <div class="pager" role="group" aria-label={`Pages of ${noun}`}>
      <span class="note">
        {first + 1}–{end} of {total} {noun}
      </span>
      <button type="button" disabled={first === 0} onClick={() => show(first - size)}>
        Earlier
      </button>
      <button type="button" disabled={end === total} onClick={() => show(end)}>
        Later
      </button>
      <button type="button" disabled={end === total} onClick={() => show(total - 1)}>
        Last
      </button>
    </div>
  );
}
