import type { Params, Zeropoint } from "zeropoint";
import { clamp } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";

/** Closer lines would blur into a band. */
const NARROWEST_GAP = 2.4;

/** Where the codes from `first` to `last` lie; or every few of them, if they are too close. */
export function gridLines(
  zp: Zeropoint,
  params: Params,
  toX: (real: number) => number,
  first = params.clampMin,
  last = params.clampMax,
) {
  const gap = toX(Number(params.scale)) - toX(0);
  const every = clamp(Math.ceil(NARROWEST_GAP / gap) || 1, 1, last - first || 1);
  const codes = sequence(0, Math.floor((last - first) / every) + 1).map(
    (line) => first + line * every,
  );
  const xs = Array.from(zp.dequantize(codes, params), toX);
  const path = (top: number, bottom: number) =>
    xs
      .filter(Number.isFinite)
      .map((x) => `M${x.toFixed(1)} ${top}V${bottom}`)
      .join("");
  return { gap, every, codes, xs, path };
}
