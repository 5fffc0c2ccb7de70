import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

/** An element's width, so that a drawing is laid out in pixels and its text never shrinks. */
export function useWidth<E extends HTMLElement = HTMLDivElement>() {
  const ref = useRef<E>(null);
  const [width, setWidth] = useState(320);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const measure = () => {
      if (element.clientWidth > 0) setWidth(element.clientWidth);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/**
 * The same for a drawing that grows with the page's type, as on a projector. It is laid out
 * `width` units wide; `frame(height)` gives the attributes of its svg, and a unit is `zoom` pixels.
 */
export function useDrawing<E extends HTMLElement = HTMLDivElement>() {
  const [ref, pixels] = useWidth<E>();
  const zoom = useMemo(
    () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 16,
    [pixels],
  );
  const width = pixels / zoom;
  const frame = (height: number) => ({
    width: pixels,
    height: height * zoom,
    viewBox: `0 0 ${width} ${height}`,
  });
  return { ref, width, zoom, frame };
}

export function useMediaQuery(query: string): boolean {
  const [matches, setMatches] = useState(() => matchMedia(query).matches);
  useEffect(() => {
    const list = matchMedia(query);
    const update = () => setMatches(list.matches);
    list.addEventListener("change", update);
    return () => list.removeEventListener("change", update);
  }, [query]);
  return matches;
}

const SETTLING_MS = 150;

/**
 * Follows a value once it stops changing and is no longer `held`, which keeps costly figures out of
 * a drag's frames.
 */
export function useSettled<Value>(value: Value, held = false): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    if (held) return undefined;
    const timer = setTimeout(() => setSettled(value), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [value, held]);
  return settled;
}
