import { useState } from "preact/hooks";
import type { Precision } from "zeropoint";
import { useCore } from "../core";
import type { Kind } from "../drawing/shading";
import { typeset } from "../drawing/text";

interface ValueProps {
  value: number;
  precision?: Precision;
  /** The core's own text for the value, where it gave one. */
  text?: string;
  kind?: Kind;
}

/** A number in its shortest digits. Where those are not all of it, a click shows the rest. */
export function Value({ value, precision = "float32", text, kind }: ValueProps) {
  const zp = useCore();
  const [expanded, setExpanded] = useState(false);
  const shortest = text ?? zp.formatNumber(value, precision);
  const exact = precision === "integer" ? shortest : zp.formatExact(value);
  const classes = `value ${kind ?? ""}`;
  if (exact === shortest) return <span class={classes}>{typeset(shortest)}</span>;
  return (
    <button
      type="button"
      class={classes}
      aria-pressed={expanded}
      title={expanded ? "Show the shortest digits" : `Show the exact ${precision} value`}
      onClick={() => setExpanded(!expanded)}
    >
      {typeset(expanded ? exact : shortest)}
    </button>
  );
}
