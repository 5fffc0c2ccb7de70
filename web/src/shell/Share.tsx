import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Address, formatLink } from "../address/link";
import { isLocalToken } from "../address/localData";
import { CopyButton } from "../components/CopyButton";
import { Icon } from "../components/Icon";

interface ShareProps {
  address: Address;
  /** What a screen reader calls the frame. */
  title: string;
}

/** Offers the current state as a link, and as a frame for another page. */
export function Share(props: ShareProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="tool" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Icon path="M8 10V2M5 4.5 8 2l3 2.5M3 8v5.5h10V8" />
        <span class="tool-name">Share</span>
      </button>
      {open && <ShareDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function ShareDialog({ address, title, onClose }: ShareProps & { onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();

  const [theme, setTheme] = useState("");
  const { view } = address;
  // A lesson is shared unsolved.
  const own = Object.entries(address.fields).filter(
    ([name]) => view !== "lessons" || name !== "answer",
  );
  const fields = Object.fromEntries(theme ? [...own, ["theme", theme] as const] : own);
  const urlOf = (hash: string) => new URL(location.pathname + hash, location.href).href;
  const source = escapeAttribute(urlOf(formatLink(view, { ...fields, embed: "1" })));
  const frame = `<iframe src="${source}" title="${escapeAttribute(title)}" width="100%" height="720" style="border: 0" allow="clipboard-write"></iframe>`;

  return (
    <dialog
      ref={dialog}
      class="share"
      aria-labelledby={id}
      onClose={onClose}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <div class="share-body">
        <h2 id={id}>Share this example</h2>
        <Snippet label="A link to it" action="Copy link" text={urlOf(formatLink(view, fields))} />
        <Snippet label="In your own page or slides" action="Copy iframe code" text={frame} />
        <div class="field">
          <label for={`${id}-theme`}>Its theme</label>
          <select
            id={`${id}-theme`}
            value={theme}
            onChange={(event) => setTheme(event.currentTarget.value)}
          >
            <option value="">The reader’s own</option>
            <option value="light">Light</option>
            <option value="dark">Dark</option>
          </select>
        </div>
        {Object.values(fields).some(isLocalToken) && (
          <p class="problem">
            Your file or long text stays in this tab. Whoever opens the link is asked for it.
          </p>
        )}
        <button type="button" class="tool share-close" aria-label="Close" onClick={close}>
          <Icon path="m4 4 8 8m0-8-8 8" />
        </button>
      </div>
    </dialog>
  );
}

function Snippet({ label, action, text }: { label: string; action: string; text: string }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea id={id} readOnly rows={text.length > 160 ? 4 : 2} value={text} />
      <CopyButton text={() => text}>{action}</CopyButton>
    </div>
  );
}

function escapeAttribute(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
}
