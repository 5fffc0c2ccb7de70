import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

const CONFIRMATION_MS = 2000;

const LOOKS = {
  idle: { icon: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1", news: "" },
  copied: { icon: "m3 8.5 3.5 3.5L13 4.5", news: "Copied" },
  refused: { icon: "m4 4 8 8m0-8-8 8", news: "The browser refused to copy" },
};

interface CopyButtonProps {
  /** Called on the click, so that long text is written only when it is wanted. */
  text(): string | Promise<string>;
  /** A fuller name, where the visible one leans on its surroundings. */
  label?: string;
  children: ComponentChildren;
}

export function CopyButton({ text, label, children }: CopyButtonProps) {
  const [state, setState] = useState<keyof typeof LOOKS>("idle");
  useEffect(() => {
    if (state !== "copied") return undefined;
    const timer = setTimeout(() => setState("idle"), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy(button: HTMLElement) {
    setState((await writeToClipboard(await text(), button)) ? "copied" : "refused");
  }

  return (
    <>
      <button
        type="button"
        class="copy-button"
        aria-label={label}
        onClick={(event) => void copy(event.currentTarget)}
      >
        <Icon path={LOOKS[state].icon} />
        {children}
      </button>
      <span class={state === "refused" ? "problem" : "visually-hidden"} aria-live="polite">
        {LOOKS[state].news}
      </span>
    </>
  );
}

async function writeToClipboard(text: string, button: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain HTTP, or in a frame without the permission, can still copy a selection.
    const box = Object.assign(document.createElement("textarea"), {
      value: text,
      className: "visually-hidden",
    });
    button.after(box);
    box.select();
    const copied = document.execCommand("copy");
    box.remove();
    button.focus();
    return copied;
  }
}
