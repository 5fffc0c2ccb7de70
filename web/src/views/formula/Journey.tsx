import type { ComponentChildren } from "preact";
import { clamp } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import { type Geometry, REAL_Y, STEPS_Y, TILE_HEIGHT, TILE_TOP } from "./geometry";
import { findStep, type Formula } from "./readFormula";

type Point = readonly [x: number, y: number];

interface JourneyProps {
  formula: Formula;
  geometry: Geometry;
  activeId: string | undefined;
  /** Where x is drawn. */
  startX: number;
}

/** The path from x to its code and back, one mark for each step, and the ball that travels it. */
export function Journey({ formula, geometry, activeId, startX }: JourneyProps) {
  const { steps, clamped, shiftsFirst, fake, reach } = formula;
  const { width, pitch, toPixel } = geometry;
  const { measured, turned, lowered, landed, restored } = stopsOf(formula, geometry, startX);
  const [codeX] = landed;
  const [roundFrom, roundTo] = shiftsFirst ? [turned, lowered] : [measured, turned];
  const [shiftFrom, shiftTo] = shiftsFirst ? [measured, turned] : [turned, lowered];
  const stops: Partial<Record<string, Point>> = {
    scale: measured,
    round: roundTo,
    shift: shiftTo,
    dequantize: restored,
    error: restored,
  };
  const resting = stops[activeId ?? ""] ?? (fake && !activeId ? restored : landed);

  const mark = (id: string, kind: string, path: string, label?: ComponentChildren) => (
    <g data-mark={id} class={`mark ${kind} ${id === activeId ? "lit" : activeId ? "unlit" : ""}`}>
      <path class="reach" d={path} />
      <path class="trail" d={path} />
      {label}
    </g>
  );
  /** Written to the left of `x` if that is wanted and there is room. */
  const beside = (x: number, y: number, text: string, wantsLeft: boolean) => {
    const length = text.length * 7.5 + 12;
    const left = x + length > width || (wantsLeft && x - length > 84);
    return (
      <text x={x + (left ? -10 : 10)} y={y} text-anchor={left ? "end" : "start"}>
        {text}
      </text>
    );
  };

  const tie = findStep(steps, "round").event === "tie" && !shiftsFirst ? ", a tie" : "";
  const quotient = typeset(findStep(steps, "scale").result.text) + tie;
  const edge = (real: number, side: number) =>
    clamp(toPixel(real) + (side * pitch) / 2, -9, width + 9) || 0;
  const tileFoot = TILE_TOP + TILE_HEIGHT;
  const range = `M${edge(reach.low, -1)} ${tileFoot}v4H${edge(reach.high, 1)}v-4`;
  const bits = steps.find(({ id }) => id === "bits")?.result.text;
  const tileWidth = Math.max(pitch - 3, 1);

  return (
    <g class={fake ? "journey fake" : "journey"} aria-hidden="true">
      {mark(
        "dequantize",
        "real",
        `M${landed.join()}V${STEPS_Y + 28}m0 -21V${REAL_Y + 28}m0 -21V${REAL_Y}`,
        <circle cx={codeX} cy={REAL_Y} r={4.5} />,
      )}
      {mark("error", "error", `M${startX} ${REAL_Y}H${codeX}`)}
      {mark(
        "scale",
        "real",
        `M${startX} ${REAL_Y}V${STEPS_Y}`,
        beside(startX, STEPS_Y - 32, quotient, codeX >= startX),
      )}
      {mark("shift", "integer", `M${shiftFrom[0]} ${STEPS_Y}v7m0 21V${shiftTo[1]}`)}
      {mark("round", "error", `M${roundFrom.join()}H${roundTo[0]}`)}
      {clamped
        ? mark(
            "clamp",
            "error",
            `M${lowered.join()}H${codeX}V${TILE_TOP}`,
            beside(codeX, lowered[1] - 6, "clamped", true),
          )
        : mark("clamp", "integer quiet", range)}
      {bits &&
        mark(
          "bits",
          "integer quiet",
          `M${codeX - tileWidth / 2} ${TILE_TOP}h${tileWidth}V${tileFoot}h${-tileWidth}z`,
          beside(codeX, TILE_TOP - 9, bits, false),
        )}
      <circle
        class={activeId ? "ball stepping" : "ball"}
        r={7}
        style={{
          transform: toTransform(resting),
          "--start": toTransform([startX, REAL_Y]),
          "--measured": toTransform(measured),
          "--turned": toTransform(turned),
          "--lowered": toTransform(lowered),
          "--landed": toTransform(landed),
        }}
      />
    </g>
  );
}

/** The corners of the path. Rounding goes sideways and adding z goes down, in the rule's order. */
function stopsOf(formula: Formula, { place }: Geometry, startX: number) {
  const { steps, scale, zeroPoint, clamped, shiftsFirst } = formula;
  const codeX = place(formula.restored);
  const rounded = findStep(steps, "round").result.value - (shiftsFirst ? zeroPoint : 0);
  const roundedX = clamped ? place(rounded * scale) : codeX;
  const lowY = clamped || shiftsFirst ? TILE_TOP - 12 : TILE_TOP;
  const turned: Point = shiftsFirst ? [startX, lowY] : [roundedX, STEPS_Y];
  return {
    measured: [startX, STEPS_Y],
    turned,
    lowered: [roundedX, lowY],
    landed: [codeX, TILE_TOP - 3],
    restored: [codeX, REAL_Y],
  } as const;
}

function toTransform([x, y]: Point): string {
  return `translate(${x}px, ${y}px)`;
}
