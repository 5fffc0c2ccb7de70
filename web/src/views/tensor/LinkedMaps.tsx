import { useMemo } from "preact/hooks";
import type { ErrorStatistics } from "zeropoint";
import { HeatMap } from "../../components/HeatMap";
import { ParamsCaption } from "../../components/ParamsCaption";
import { useCore } from "../../core";
import { shadeByMagnitude } from "../../drawing/shading";
import { describeShape } from "../../drawing/shape";
import { abbreviate } from "../../drawing/text";
import type { Stored } from "./readStored";

export interface Selection {
  selected: number;
  onSelect(flat: number): void;
}

/** Floats, codes and error, with one selection between them. */
export function LinkedMaps({ stored, ...selection }: { stored: Stored } & Selection) {
  const { tensor, reals, codes, errors, statistics, edits } = stored;
  const errorShading = useMemo(() => shadeByMagnitude(statistics.maxAbs), [statistics]);
  const marks = new Map([...edits.keys()].map((flat) => [flat, "edited"]));
  return (
    <div class="trio">
      <HeatMap
        {...selection}
        {...reals}
        kind="real"
        label="Real values"
        caption={describeShape(tensor.shape)}
      />
      <HeatMap
        {...selection}
        {...codes}
        kind="integer"
        label="Codes"
        caption={<ParamsCaption params={tensor} />}
        marks={marks}
      />
      <HeatMap
        {...selection}
        {...errors}
        kind="error"
        label="Error"
        caption={<ErrorCaption statistics={statistics} />}
        shading={errorShading}
      />
    </div>
  );
}

export function ErrorCaption({ statistics }: { statistics: ErrorStatistics }) {
  const zp = useCore();
  const { maxAbs, rms, sqnrDb, leftOut } = statistics;
  const without =
    leftOut > 0 && `, leaving out ${leftOut} that ${leftOut === 1 ? "is" : "are"} not finite`;
  if (maxAbs === 0) return <>none{without}</>;
  return (
    <>
      max {abbreviate(zp, maxAbs, 7)}, rms {abbreviate(zp, rms, 7)},{" "}
      <abbr title="signal to quantization noise ratio">SQNR</abbr> {abbreviate(zp, sqnrDb, 4)} dB
      {without}
    </>
  );
}
