import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type Address, formatLink, parseLink } from "./link";

export interface Navigation {
  address: Address;
  /** `replace` amends the current history entry instead of adding one. */
  navigate(address: Address, options: { replace: boolean }): void;
}

/** Browsers ignore a page that rewrites its address on every frame of a drag. */
const REWRITE_INTERVAL_MS = 200;

/** The state of the page, kept in step with the address bar and its history. */
export function useAddress(): Navigation {
  const [address, setAddress] = useState(() => parseLink(location.hash));
  const pending = useRef<{ link: string; replaces: string; timer: number } | null>(null);

  const cancelRewrite = useCallback(() => {
    clearTimeout(pending.current?.timer);
    pending.current = null;
  }, []);

  const flushRewrite = useCallback(() => {
    // The address may have just moved on, with its hashchange event still to come.
    if (pending.current?.replaces === location.hash)
      history.replaceState(null, "", pending.current.link);
    cancelRewrite();
  }, []);

  useEffect(() => {
    const follow = () => {
      cancelRewrite();
      setAddress(parseLink(location.hash));
    };
    addEventListener("hashchange", follow);
    // A click may follow a link, which would leave the last change out of this entry.
    addEventListener("click", flushRewrite, { capture: true });
    follow();
    return () => {
      removeEventListener("hashchange", follow);
      removeEventListener("click", flushRewrite, { capture: true });
    };
  }, []);

  const navigate = useCallback<Navigation["navigate"]>((next, { replace }) => {
    const link = formatLink(next.view, next.fields);
    if (replace) {
      const timer = pending.current?.timer ?? window.setTimeout(flushRewrite, REWRITE_INTERVAL_MS);
      pending.current = { link, replaces: pending.current?.replaces ?? location.hash, timer };
    } else {
      flushRewrite();
      if (link !== location.hash) history.pushState(null, "", link);
    }
    setAddress(next);
  }, []);

  return { address, navigate };
}
