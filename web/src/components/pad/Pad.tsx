import { useId, useRef, useState } from "preact/hooks";
import { clamp } from "../../drawing/scales";
import { digitOf } from "./digit";
import { Pixels } from "./Pixels";
import { type Point, rasterize, type Stroke } from "./rasterize";

/** The pad's own units. */
const SIZE = 100;
const KEY_STEP = 10;
/** A pointer reports far more points than a digit needs. */
const LEAST_MOVE = 1.5;

export const ARROWS: Partial<Record<string, Point>> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

export const BLANK = digitOf(rasterize([]));

/** Shows a digit, and takes a new one from a pointer or the keyboard. */
export function Pad({ digit, onDraw }: { digit: string; onDraw(digit: string): void }) {
  const hint = useId();
  const [pen, setPen] = useState({ x: 30, y: 20, down: false });
  // A stroke can grow without changing a pixel, and must be seen to.
  const [, setPointCount] = useState(0);
  const pointer = useRef<number>();
  // The strokes stay for as long as the digit is the one that they made.
  const sketch = useRef<{ strokes: Stroke[]; digit?: string }>({ strokes: [] });
  const shownBefore = useRef(digit);
  if (digit !== shownBefore.current && digit !== sketch.current.digit) {
    sketch.current = { strokes: [] };
  }
  shownBefore.current = digit;

  function draw(point: Point, starts: boolean) {
    const before = sketch.current.strokes;
    const strokes = starts
      ? [...before, [point]]
      : [...before.slice(0, -1), [...(before.at(-1) ?? []), point]];
    const drawn = digitOf(rasterize(strokes));
    sketch.current = { strokes, digit: drawn };
    setPointCount((count) => count + 1);
    onDraw(drawn);
  }

  function pointOf(event: PointerEvent): Point {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    return {
      x: clamp(((event.clientX - box.left) / box.width) * SIZE, 0, SIZE),
      y: clamp(((event.clientY - box.top) / box.height) * SIZE, 0, SIZE),
    };
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0 || !event.isPrimary) return;
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    pointer.current = event.pointerId;
    setPen({ ...pen, down: false });
    draw(pointOf(event), true);
  }

  function onPointerMove(event: PointerEvent) {
    if (event.pointerId !== pointer.current) return;
    const point = pointOf(event);
    const last = sketch.current.strokes.at(-1)?.at(-1);
    if (!last || Math.hypot(point.x - last.x, point.y - last.y) >= LEAST_MOVE) draw(point, false);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) {
      const x = clamp(pen.x + arrow.x * KEY_STEP, KEY_STEP, SIZE - KEY_STEP);
      const y = clamp(pen.y + arrow.y * KEY_STEP, KEY_STEP, SIZE - KEY_STEP);
      setPen({ ...pen, x, y });
      if (pen.down) draw({ x, y }, false);
    } else if (event.key === " " || event.key === "Enter") {
      setPen({ ...pen, down: !pen.down });
      if (!pen.down) draw(pen, true);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      setPen({ ...pen, down: false });
      onDraw(BLANK);
    } else return;
    event.preventDefault();
  }

  const { strokes } = sketch.current;
  return (
    <div class="pad-holder">
      <div
        class="pad"
        role="application"
        aria-label="Drawing pad"
        aria-describedby={hint}
        tabIndex={0}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onLostPointerCapture={() => (pointer.current = undefined)}
        onKeyDown={onKeyDown}
        onBlur={() => setPen({ ...pen, down: false })}
      >
        {strokes.length === 0 && <Pixels digit={digit} />}
        {digit === BLANK && <span class="pad-prompt">Draw a digit here</span>}
        <svg viewBox={`0 0 ${SIZE} ${SIZE}`} aria-hidden="true">
          {strokes.map((stroke, order) => (
            <path key={order} d={`M${stroke.map(({ x, y }) => `${x} ${y}`).join("L")}h0`} />
          ))}
          <circle class={pen.down ? "pen down" : "pen"} cx={pen.x} cy={pen.y} r={3.5} />
        </svg>
      </div>
      <p id={hint} class="note pad-keys">
        Arrows move the pen, Space lowers or lifts it, and Delete clears.
      </p>
    </div>
  );
}
