/** The link parameters that belong to the page. No view sees them, and every link keeps them. */

import { useCallback, useMemo, useRef } from "preact/hooks";
import type { Fields } from "./link";
import { type Navigation, useAddress } from "./useAddress";

const SETTINGS: Readonly<Record<string, readonly string[]>> = {
  embed: ["0", "1", "false", "true"],
  theme: ["light", "dark", "system"],
};

export interface PageAddress extends Navigation {
  /** From the hash, or else from the query before it. */
  settings: Fields;
  /** One sentence for each setting that has a value it cannot take. */
  problems: string[];
  forgetSetting(name: string): void;
}

export function usePageAddress(): PageAddress {
  const { address: whole, navigate: navigateWhole } = useAddress();
  const address = useMemo(
    () => ({ ...whole, fields: pick(whole.fields, (name) => !isSetting(name)) }),
    [whole],
  );
  const inHash = useRef<Fields>({});
  inHash.current = pick(whole.fields, isSetting);
  const settings = { ...pick(queryFields(), isSetting), ...inHash.current };

  const navigate = useCallback<Navigation["navigate"]>((next, options) => {
    navigateWhole({ ...next, fields: { ...next.fields, ...inHash.current } }, options);
  }, []);

  function forgetSetting(unwanted: string) {
    if (!(unwanted in settings)) return;
    const url = new URL(location.href);
    url.searchParams.delete(unwanted);
    history.replaceState(null, "", url);
    const fields = pick(whole.fields, (name) => name !== unwanted);
    navigateWhole({ ...whole, fields }, { replace: true });
  }

  const problems = Object.entries(settings)
    .filter(([name, text]) => !SETTINGS[name]?.includes(text))
    .map(([name, text]) => {
      return `The link says ${name}=${text}; it must be ${SETTINGS[name]?.join(" or ")}.`;
    });
  return { address, navigate, settings, problems, forgetSetting };
}

function isSetting(name: string): boolean {
  return Object.hasOwn(SETTINGS, name);
}

/** As in the hash, a name with no value is a switch that is on. */
function queryFields(): Fields {
  const pairs = [...new URLSearchParams(location.search)];
  return Object.fromEntries(pairs.map(([name, text]) => [name, text || "1"]));
}

function pick(fields: Fields, wanted: (name: string) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => wanted(name)));
}
