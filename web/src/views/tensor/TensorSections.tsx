import { Fold, Section } from "../../components/Essay";
import { Finding } from "../../components/Finding";
import { CopyCode } from "../../copy/CopyCode";
import { useCore } from "../../core";
import { TensorField } from "../../form/TensorField";
import { Awaited } from "../../work/Activity";
import { useJob } from "../../work/useRunner";
import { Calibration } from "./Calibration";
import "./figures.css";
import { Granularity } from "./Granularity";
import type { TensorRunner } from "./jobs";
import type { Selection } from "./LinkedMaps";
import { Outlier } from "./Outlier";
import type { Stored } from "./readStored";
import { Toolbox } from "./Toolbox";

interface SectionsProps extends Selection {
  runner: TensorRunner;
  stored: Stored;
  /** Set until `stored` answers the form, so that the first picture comes first. */
  wait: boolean;
}

/** The essay below the first picture. */
export function TensorSections({ runner, stored, wait, ...selection }: SectionsProps) {
  const { form } = runner;
  const { selected } = selection;
  const hasChannels = stored.tensor.shape.length > 1;
  const position = useCore().groupOf(stored.tensor, selected);
  const group = useJob(runner, "group", { position, wait });
  const sample = useJob(runner, "sample", { wait });
  const comparison = useJob(runner, "comparison", { wait: wait || !hasChannels });
  const diagnosis = useJob(runner, "diagnosis", { wait });

  return (
    <>
      <Section
        part="calibration"
        title="Where the grid lies"
        intro="The scale and zero point lay a grid over the data. A wide grid reaches every value but has coarse steps. A narrow one has fine steps and clips the tails. Calibration is the choice between the two."
      >
        <Awaited reading={group}>
          {(shown) => <Calibration group={shown} selected={stored.data.values[selected] ?? 0} />}
        </Awaited>
      </Section>
      {sample.value !== null && (
        <Section
          part="outlier"
          title="What one outlier does"
          intro="Drag the widest value away from the others. The grid stretches to reach it, with no more codes than before, so the steps grow. Values that once had a code each now share one, and every one of them pays for the outlier."
        >
          <Awaited reading={sample}>
            {(shown) => shown && <Outlier form={form} sample={shown} />}
          </Awaited>
        </Section>
      )}
      {hasChannels && (
        <Section
          part="granularity"
          title="Per tensor beside per channel"
          intro="With one scale, a channel of small values must use the steps that the largest channel needs, and huddles on a few codes. Give each channel its own scale and it spreads over the grid. Both sides are calibrated on your data and share one shading."
        >
          <Awaited reading={comparison}>
            {(shown) =>
              shown.ok ? (
                <Granularity sides={shown.value} {...selection} />
              ) : (
                <p class="note">{shown.message}</p>
              )
            }
          </Awaited>
        </Section>
      )}
      <Section
        part="diagnosis"
        title="Which rule gave my codes?"
        intro="Paste the codes that you got for this tensor. Every rule and every usual slip is tried against them. Without a given scale, each rule calibrates in its own way."
      >
        <TensorField
          form={form}
          name="got"
          label="I got"
          rows={3}
          placeholder="one code for each value"
        />
        <Finding
          reading={{ value: diagnosis.value, stale: !diagnosis.ready }}
          onAdopt={({ like, unfused }) => form.set({ like, unfused: unfused ? "1" : "" })}
        />
      </Section>
      <Section
        part="code"
        title="Take it with you"
        intro="This example as a whole program, which prints the same codes and the values that they read back as."
      >
        <CopyCode example={stored} />
      </Section>
      <div class="section appendix" data-part="toolbox">
        <Fold
          title="Fake quantization, packed bytes, scaling and conversion"
          form={form}
          names={["times"]}
        >
          <Toolbox runner={runner} wait={wait} {...selection} />
        </Fold>
      </div>
    </>
  );
}
