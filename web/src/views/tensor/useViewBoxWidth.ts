import { useWidth } from "../../drawing/hooks";

/** A figure's width in sixteenths of a rem, for a viewBox that grows with the text on a projector. */
export function useViewBoxWidth() {
  const [figure, pixels] = useWidth<HTMLElement>();
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  return [figure, (pixels * 16) / rem] as const;
}
