import { useMemo } from "preact/hooks";
import { StepList } from "../../components/StepList";
import { useCore } from "../../core";
import { describeGroup, paramsOfGroup, valuesOfGroup } from "./groups";
import { Histogram } from "./Histogram";
import type { Quantization } from "./readQuantization";

/** The grid of the selected cell's channel or block, and how it was chosen. */
export function Calibration({ source, flat }: { source: Quantization; flat: number }) {
  const { quantized, data } = source;
  const group = useCore().groupOf(quantized, flat);
  const values = useMemo(() => valuesOfGroup(quantized, data.values, flat), [source, group]);
  const steps = useMemo(() => source.explainParams?.(group), [source, group]);
  return (
    <>
      <Histogram
        title={describeGroup(quantized, group)}
        values={values}
        params={paramsOfGroup(quantized, group)}
        selected={data.values[flat] ?? 0}
      />
      {steps ? (
        <StepList label="How s and z were chosen" steps={steps} />
      ) : (
        <p class="note">
          These parameters were given. Clear the scale and the zero point to see them calibrated.
        </p>
      )}
    </>
  );
}
