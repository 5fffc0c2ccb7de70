import type { Tensor } from "zeropoint";
import type { FormatScore, Formats } from "zeropoint/formats";
import { Results } from "../../components/Essay";
import { useCore } from "../../core";
import { abbreviate, decibels } from "../../drawing/text";
import { TensorField } from "../../form/TensorField";
import { useReading } from "../../form/useReading";
import { Progress } from "../../work/Progress";
import { usePlannedWork } from "../../work/usePlannedWork";
import type { FormatsForm } from "./fields";
import { RankingChart } from "./RankingChart";

const spawn = () => new Worker(new URL("./rankingWorker.ts", import.meta.url), { type: "module" });

/** Bell-shaped with long tails, as trained weights are: a logistic curve at scattered points. */
const EXAMPLE: Tensor = {
  shape: [16, 256],
  values: Float32Array.from({ length: 4096 }, (_, flat) => {
    const share = ((((flat * (flat + 1)) / 2) * 1237) % 4096) / 4096 + 1 / 8192;
    return Math.log(share / (1 - share)) / 64;
  }),
};

export function Ranking({ form, formats }: { form: FormatsForm; formats: Formats }) {
  const zp = useCore();
  const plan = useReading(form, (read): Tensor => {
    if (read.isBlank("data")) return EXAMPLE;
    const { shape, values } = read.tensor("data");
    return { shape, values };
  });
  const { work, outcome, interruption, onCancel } = usePlannedWork<Tensor, FormatScore[]>(
    "The ranking",
    spawn,
    plan.value,
  );
  return (
    <>
      <TensorField
        form={form}
        name="data"
        label="Your tensor"
        rows={3}
        placeholder="Blank: 16 × 256 example weights"
      />
      <Progress label="Trying each format" work={work} onCancel={onCancel} />
      {interruption && (
        <p class="problem" role="alert">
          {interruption}
        </p>
      )}
      {outcome && (
        <Results stale={plan.stale || outcome.plan !== plan.value}>
          <RankingChart ranking={outcome.result} />
          <table class="format-ranking" aria-label="Formats by error">
            <thead>
              <tr>
                {["format", "bits a value", "SQNR", "RMS error", "largest error"].map((title) => (
                  <th key={title} scope="col">
                    {title}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {outcome.result.map(({ format, bitsPerValue, error, note }) => (
                <tr key={format}>
                  <th scope="row" title={formats.numberFormat(format).title}>
                    {format} {note && <small>{note}</small>}
                  </th>
                  <td>{bitsPerValue}</td>
                  <td>{decibels(error.sqnrDb)}</td>
                  <td class="error">{abbreviate(zp, error.rms, 8)}</td>
                  <td class="error">{abbreviate(zp, error.maxAbs, 8)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Results>
      )}
    </>
  );
}
