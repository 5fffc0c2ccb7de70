import { type Address, parseLink } from "./link";

/** Where a click leads, if it is a plain click on a link within the page. */
export function clickedAddress(event: MouseEvent): Address | undefined {
  const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (event.defaultPrevented || modified || !(event.target instanceof Element)) return undefined;
  const link = event.target.closest("a[href^='#/']:not([target])")?.getAttribute("href");
  return link ? parseLink(link) : undefined;
}
