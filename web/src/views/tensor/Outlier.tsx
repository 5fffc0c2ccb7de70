import { useCore } from "../../core";
import { abbreviate } from "../../drawing/text";
import { FieldFeedback } from "../../form/Fields";
import { useReading } from "../../form/useReading";
import type { TensorForm } from "./fields";
import { OutlierFigure } from "./OutlierFigure";
import { type Fate, readStudy, type Sample } from "./readOutlier";

/** The widest value, to be dragged away from the others, and what that costs them. */
export function Outlier({ form, sample }: { form: TensorForm; sample: Sample }) {
  const zp = useCore();
  const { value: study } = useReading(form, (read) => readStudy(read, sample), [sample]);
  const moved = !form.isDefault("outlier");
  const spanOf = ({ lowestCode, highestCode, params }: Fate) => (
    <>
      {highestCode - lowestCode + 1} <small>of {params.clampMax - params.clampMin + 1}</small>
    </>
  );

  return (
    <>
      {study && (
        <div class="card">
          <OutlierFigure
            study={study}
            onMove={(outlier) => form.set({ outlier }, { continuous: true })}
          />
          <table class="costs" aria-label="What the outlier costs">
            <thead>
              <tr>
                <td />
                <th scope="col">
                  Scale <var>s</var>
                </th>
                <th scope="col">Codes that the others span</th>
                <th scope="col">Their rms error</th>
              </tr>
            </thead>
            <tbody>
              {[study.without, study.beside].map((fate, row) => (
                <tr key={row}>
                  <th scope="row">{row === 0 ? "Without it" : "With it"}</th>
                  <td class="real">{abbreviate(zp, Number(fate.params.scale), 7)}</td>
                  <td class="integer">{spanOf(fate)}</td>
                  <td class="error">{abbreviate(zp, fate.rms, 7)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <FieldFeedback feedback={form.feedback.outlier} />
      <div class="aside-row">
        <p class="note">
          Calibrated per tensor
          {!sample.isWhole && ` on ${sample.others.length} of your values`}, with the type and the
          method chosen above. Your tensor stays as it is.
        </p>
        <button type="button" disabled={!moved} onClick={() => form.set({ outlier: "" })}>
          Put it back
        </button>
      </div>
    </>
  );
}
