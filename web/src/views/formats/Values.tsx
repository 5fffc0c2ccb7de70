import { useCore } from "../../core";
import { useDrawing } from "../../drawing/hooks";
import { clamp, linearScale } from "../../drawing/scales";
import type { Blocks } from "./readBlock";

const HEIGHT = 150;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -16,
  PageDown: 16,
};

/** A bar for each decoded value, and a dot for what was encoded. */
export function Values(props: { blocks: Blocks; cell: number; onSelect(cell: number): void }) {
  const { blocks, cell, onSelect } = props;
  const { values, decodings, format } = blocks;
  const zp = useCore();
  const { ref, width, frame } = useDrawing();
  const finite = [0, ...decodings.map(({ value }) => value), ...(values ?? [])].filter(
    Number.isFinite,
  );
  const y = linearScale({ low: Math.min(...finite), high: Math.max(...finite) }, HEIGHT - 6, 6);
  const heightOf = (value: number) => y(Number.isFinite(value) ? value : 0);
  const step = width / decodings.length;
  const last = decodings.length - 1;

  return (
    <div
      ref={ref}
      class="chart block-values"
      role="slider"
      tabIndex={0}
      aria-label="Chosen value"
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={cell}
      onKeyDown={(event) => {
        const move = KEY_STEPS[event.key];
        if (!move || event.altKey || event.metaKey) return;
        event.preventDefault();
        onSelect(clamp(cell + move, 0, last));
      }}
    >
      <svg {...frame(HEIGHT)} aria-hidden="true">
        {decodings.map(({ value, code }, flat) => (
          <g
            key={flat}
            class={flat === cell ? "chosen" : undefined}
            transform={`translate(${flat * step} 0)`}
            onClick={() => onSelect(flat)}
          >
            <title>{`Value ${flat}: code ${code}, which stands for ${zp.formatNumber(value)}`}</title>
            <rect class="target" width={step} height={HEIGHT} />
            <rect
              class="bar"
              x={step * 0.15}
              width={step * 0.7}
              y={Math.min(y(0), heightOf(value))}
              height={Math.abs(y(0) - heightOf(value))}
            />
            {values && (
              <circle cx={step / 2} cy={heightOf(values[flat] ?? 0)} r={Math.min(step / 3, 3)} />
            )}
            {flat > 0 && flat % format.blockSize === 0 && <line class="tick" y2={HEIGHT} />}
          </g>
        ))}
        <line class="ruler" x2={width} y1={y(0)} y2={y(0)} />
      </svg>
    </div>
  );
}
