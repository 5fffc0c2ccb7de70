import { useMemo } from "preact/hooks";
import type { Zeropoint } from "zeropoint";
import { HeatMap } from "../../components/HeatMap";
import { attempt, useCore } from "../../core";
import { useSettled } from "../../drawing/hooks";
import { shadeByMagnitude } from "../../drawing/shading";
import { ErrorCaption, type Selection } from "./LinkedMaps";
import type { Quantization } from "./readQuantization";

/** The error with one scale for the tensor, beside the error with one for each channel. */
export function Granularity({ source, ...selection }: { source: Quantization } & Selection) {
  const zp = useCore();
  const settled = useSettled(source);
  const comparison = useMemo(() => attempt(() => compare(zp, settled)), [settled]);
  if (!comparison.ok) return <p class="note">{comparison.message}</p>;
  const { sides, shading } = comparison.value;
  return (
    <div class="pair">
      {sides.map(({ label, errors, statistics }) => (
        <HeatMap
          key={label}
          {...selection}
          kind="error"
          label={label}
          caption={<ErrorCaption statistics={statistics} />}
          shape={settled.data.shape}
          values={errors}
          shading={shading}
        />
      ))}
    </div>
  );
}

function compare(zp: Zeropoint, { data, calibration, quantized, rule }: Quantization) {
  const side = (label: string, axis: number | null) => {
    const restored = zp.dequantize(zp.quantize(data, { ...calibration, axis, blockSize: 0 }), rule);
    return {
      label,
      errors: zp.errorsOf(data.values, restored),
      statistics: zp.measureError(data.values, restored),
    };
  };
  const axis = quantized.blockSize > 0 ? 0 : (quantized.axis ?? 0);
  const sides = [side("Per tensor", null), side(`Per channel, axis ${axis}`, axis)];
  return {
    sides,
    shading: shadeByMagnitude(Math.max(...sides.map(({ statistics }) => statistics.maxAbs))),
  };
}
