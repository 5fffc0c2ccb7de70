import { FULL_PIXEL, pixelsOf, SIDE } from "./digit";
import "./pad.css";

/** A digit's picture. Whatever holds it carries the name. */
export function Pixels({ digit }: { digit: string }) {
  return (
    <svg class="digit-pixels" viewBox={`0 0 ${SIDE} ${SIDE}`} aria-hidden="true">
      {pixelsOf(digit).map(
        (pixel, flat) =>
          pixel > 0 && (
            <rect
              key={flat}
              x={flat % SIDE}
              y={Math.floor(flat / SIDE)}
              width={1}
              height={1}
              opacity={pixel / FULL_PIXEL}
            />
          ),
      )}
    </svg>
  );
}
