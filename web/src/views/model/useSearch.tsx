import { useEffect, useId, useMemo, useState } from "preact/hooks";
import { usePage } from "../../components/Pager";

/** One page of a long list, with a box that narrows it. It turns to the selected item. */
export function useSearch<Item>(props: {
  items: readonly Item[];
  selected: Item | undefined;
  textOf(item: Item): string;
  label: string;
  pageSize: number;
}) {
  const { items, selected, textOf, label, pageSize } = props;
  const id = useId();
  const [text, setText] = useState("");
  const found = useMemo(() => {
    const wanted = text.trim().toLowerCase();
    return items.filter((item) => textOf(item).toLowerCase().includes(wanted));
  }, [items, text]);
  const page = usePage(found.length, pageSize);
  useEffect(() => page.show(selected ? found.indexOf(selected) : 0), [found, selected]);

  const box = items.length > pageSize && (
    <div class="field model-search">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="text"
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {found.length === 0 && (
        <p class="note" role="status">
          Nothing matches.
        </p>
      )}
    </div>
  );
  return {
    shown: found.slice(page.first, page.end),

    page,
    box,
  };
}
