import { useState } from "preact/hooks";
import { useCore } from "../../core";
import { useWidth } from "../../drawing/hooks";
import { clamp, linearScale, roundStep, snap } from "../../drawing/scales";
import { Axes, CODE_Y, MARGIN, REAL_Y, STEPS_Y } from "./Axes";
import { Journey } from "./Journey";
import type { Formula } from "./readFormula";
import { useViewport } from "./viewport";

const HEIGHT = CODE_Y + 46;
const PIXELS_PER_STEP = 48;

interface NumberLinesProps {
  formula: Formula;
  activeId: string | undefined;
  onMove(x: string): void;
}

/** The real line above the integer grid, with x falling onto its code. x can be dragged. */
export function NumberLines({ formula, activeId, onMove }: NumberLinesProps) {
  const zp = useCore();
  const [frame, width] = useWidth();
  const [held, setHeld] = useState(false);
  const viewport = useViewport(formula, clamp(Math.round(width / PIXELS_PER_STEP), 8, 16), held);
  const toPixel = linearScale(viewport, MARGIN, width - MARGIN);
  // What lies beyond the picture is pinned to its edge.
  const place = (value: number) => clamp(toPixel(value), MARGIN, width - MARGIN);
  const handleX = place(Number.isNaN(formula.x) ? formula.restored : formula.x) || MARGIN;
  const fineStep = roundStep(formula.scale / 50);

  function follow(event: PointerEvent) {
    const pixel = event.clientX - (frame.current?.getBoundingClientRect().left ?? 0);
    const toValue = linearScale({ low: MARGIN, high: width - MARGIN }, viewport.low, viewport.high);
    onMove(String(snap(toValue(clamp(pixel, MARGIN + 1, width - MARGIN - 1)), fineStep)));
  }

  function onKeyDown(event: KeyboardEvent) {
    const nudges = NUDGES[event.key];
    if (nudges === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = Number.isFinite(formula.x) ? formula.x : formula.restored;
    onMove(String(snap(from + nudges * 5 * fineStep, fineStep)));
  }

  return (
    <div ref={frame} class="number-lines">
      <svg
        width={width}
        height={HEIGHT}
        role="group"
        aria-label="The real line above the integer grid"
      >
        <Axes formula={formula} viewport={viewport} width={width} activeId={activeId} />
        <Journey {...{ formula, activeId, width, place }} startX={handleX} />
        <g
          class="handle"
          role="slider"
          tabindex={0}
          aria-label="Position on the real line"
          aria-valuemin={viewport.low}
          aria-valuemax={viewport.high}
          aria-valuenow={formula.x}
          aria-valuetext={zp.formatNumber(formula.x)}
          onKeyDown={onKeyDown}
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            setHeld(true);
            follow(event);
          }}
          onPointerMove={(event) => held && follow(event)}
          onLostPointerCapture={() => setHeld(false)}
        >
          <rect x={0} y={0} width={width} height={STEPS_Y} />
          <circle class="halo" cx={handleX} cy={REAL_Y} r={15} />
          <circle class="knob" cx={handleX} cy={REAL_Y} r={8} />
        </g>
      </svg>
    </div>
  );
}

const NUDGES: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};
