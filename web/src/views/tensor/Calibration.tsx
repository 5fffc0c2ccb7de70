import { useState } from "preact/hooks";
import { StepPlayer } from "../../components/StepPlayer";
import { Histogram } from "./Histogram";
import type { Group } from "./readGroup";

/** The grid of the selected cell's channel or block, and how it was chosen. */
export function Calibration({ group, selected }: { group: Group; selected: number }) {
  const [active, setActive] = useState<number | null>(null);
  const { steps } = group;
  return (
    <>
      <div class="card">
        <Histogram group={group} selected={selected} step={steps?.[active ?? -1]} />
      </div>
      {steps ? (
        <div class="choice-steps">
          <StepPlayer
            label="How s and z were chosen"
            steps={steps}
            active={active}
            onSelect={setActive}
          />
        </div>
      ) : (
        <p class="note">
          These parameters were given. Clear the scale and the zero point to see them calibrated.
        </p>
      )}
    </>
  );
}
