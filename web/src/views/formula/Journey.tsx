import type { ComponentChildren } from "preact";
import { useCore } from "../../core";
import { clamp } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import { CODE_Y, REAL_Y, STEPS_Y, TILE_HEIGHT } from "./Axes";
import { findStep, type Formula } from "./readFormula";

interface JourneyProps {
  formula: Formula;
  activeId: string | undefined;
  width: number;
  /** Where x is drawn. */
  startX: number;
  place(real: number): number;
}

/** The path from x to its code and back, one mark for each step. */
export function Journey({ formula, activeId, width, startX, place }: JourneyProps) {
  const zp = useCore();
  const { steps, scale, clamped } = formula;
  const codeX = place(formula.restored) || startX;
  const roundedX = clamped ? place(Math.round(formula.x / scale) * scale) || startX : codeX;
  const gridTop = CODE_Y - TILE_HEIGHT / 2;
  const landingY = clamped ? gridTop - 10 : gridTop;

  const stops: Partial<Record<string, [number, number]>> = {
    scale: [startX, STEPS_Y],
    round: [roundedX, STEPS_Y],
    shift: [roundedX, landingY],
    dequantize: [codeX, REAL_Y],
    error: [codeX, REAL_Y],
  };
  const [ballX, ballY] = stops[activeId ?? ""] ?? [codeX, gridTop];

  const mark = (id: string, kind: string, content: ComponentChildren) => (
    <g data-mark={id} class={`mark ${kind} ${id === activeId ? "lit" : activeId ? "unlit" : ""}`}>
      {content}
    </g>
  );
  const xLabel = typeset(zp.formatNumber(formula.x));
  const labelReach = 18 + xLabel.length * 4.5;
  // The quotient is written on the side that the path leaves free, if there is room.
  const quotientLeft = startX > width - 90 || (roundedX >= startX && startX > 170);

  return (
    <g aria-hidden="true">
      <text class="x-label" x={clamp(startX, labelReach, width - labelReach)} y={REAL_Y - 22}>
        <tspan class="variable">x</tspan> = {xLabel}
      </text>
      {mark(
        "dequantize",
        "real",
        <>
          <path class="return" d={`M${codeX} ${STEPS_Y}V${REAL_Y + 27}`} />
          <circle cx={codeX} cy={REAL_Y} r={4.5} />
        </>,
      )}
      {mark("error", "error", <path class="gap" d={`M${startX} ${REAL_Y}H${codeX}`} />)}
      {mark(
        "scale",
        "real",
        <>
          <path d={`M${startX} ${REAL_Y}V${STEPS_Y}`} />
          <text
            x={startX + (quotientLeft ? -8 : 8)}
            y={STEPS_Y - 10}
            text-anchor={quotientLeft ? "end" : "start"}
          >
            {typeset(findStep(steps, "scale").result.text)}
          </text>
        </>,
      )}
      {mark("round", "error", <path class="gap" d={`M${startX} ${STEPS_Y}H${roundedX}`} />)}
      {mark(
        "shift",
        "integer",
        <path d={`M${roundedX} ${STEPS_Y}v7M${roundedX} ${STEPS_Y + 27}V${landingY}`} />,
      )}
      {clamped &&
        mark("clamp", "error", <path d={`M${roundedX} ${landingY}H${codeX}V${gridTop}`} />)}
      {activeId === "bits" && (
        <text class="bits-label" x={clamp(codeX, 40, width - 40)} y={CODE_Y + 33}>
          {findStep(steps, "bits").result.text}
        </text>
      )}
      <circle
        class={activeId ? "ball stepping" : "ball"}
        r={5.5}
        style={{
          transform: `translate(${ballX}px, ${ballY}px)`,
          "--start": `translate(${startX}px, ${REAL_Y}px)`,
          "--measured": `translate(${startX}px, ${STEPS_Y}px)`,
          "--rounded": `translate(${roundedX}px, ${STEPS_Y}px)`,
        }}
      />
    </g>
  );
}
