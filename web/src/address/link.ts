/** Links such as `#/formula?x=4&scale=0.5`, kept readable enough to write by hand. */

export type Fields = Readonly<Record<string, string>>;

export interface Address {
  view: string;
  fields: Fields;
  /** Why the link could not be read. */
  fault?: string;
}

export function parseLink(hash: string): Address {
  const [, view = "", query = ""] = /^#?\/?([^?&]*?)\/?(?:[?&](.*))?$/s.exec(hash) ?? [];
  try {
    const pairs = query.split("&").filter((pair) => pair !== "");
    return { view, fields: Object.fromEntries(pairs.map(parsePair)) };
  } catch {
    return { view, fields: {}, fault: "It has a damaged % escape, so it may have been cut short." };
  }
}

export function formatLink(view: string, fields: Fields): string {
  const pairs = Object.entries(fields).map(([name, text]) => `${encode(name)}=${encode(text)}`);
  return pairs.length > 0 ? `#/${view}?${pairs.join("&")}` : `#/${view}`;
}

/** A name with no value is a switch that is on. */
function parsePair(pair: string): [string, string] {
  const [name = "", ...rest] = pair.split("=");
  return [decode(name), rest.length > 0 ? decode(rest.join("=")) : "1"];
}

function encode(text: string): string {
  return encodeURIComponent(text)
    .replace(/%(5B|5D|2C|3A|3B|2F)/g, (escape) => decodeURIComponent(escape))
    .replace(/(?<!\d[eE])%20/g, "+");
}

/** A plus is a space, except in an exponent such as 1e+5. */
function decode(text: string): string {
  return decodeURIComponent(text.replace(/(?<!\d[eE])\+/g, " "));
}
