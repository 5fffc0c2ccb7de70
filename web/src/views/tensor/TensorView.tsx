import { useMemo, useRef } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results } from "../../components/Essay";
import { useFraming } from "../../components/Framing";
import { TakeOut } from "../../components/TakeOut";
import { useCore } from "../../core";
import { useSettled } from "../../drawing/hooks";
import { clamp } from "../../drawing/scales";
import { indexOf } from "../../drawing/shape";
import { FieldFeedback, TextField } from "../../form/Fields";
import { readCell } from "../../form/readOptions";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import "../../styles/tensor.css";
import { Activity, Awaited } from "../../work/Activity";
import { roughCount, useJob, useRunner } from "../../work/useRunner";
import { CellPanel, CellSteps, traceCell } from "./CellPanel";
import { EditsBar } from "./EditsBar";
import { tensorSpec } from "./fields";
import { tensorJobs } from "./jobs";
import { LinkedMaps } from "./LinkedMaps";
import { TensorControls } from "./TensorControls";
import { TensorSections } from "./TensorSections";
import { useFileDrop } from "./useFileDrop";

/** Up to about this many values, every figure is redrawn within a frame. */
const MOST_LIGHT_VALUES = 16_384;

export function TensorView(navigation: Navigation) {
  const zp = useCore();
  const form = useForm(tensorSpec, navigation);
  const runner = useRunner(form, tensorJobs, {
    spawn: () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
    heavy: Object.values(form.values).some((text) => roughCount(text) > MOST_LIGHT_VALUES),
    warm: useFraming() === "page",
  });
  const drop = useFileDrop((data) => form.set({ data }));
  const reading = useJob(runner, "stored");
  const { value: stored, stale, ready } = reading;
  const size = stored?.tensor.codes.length ?? 0;

  // A large file's first picture is painted before the figures below it are begun.
  const pictured = useRef<string | undefined>(undefined);
  pictured.current = useSettled(ready ? form.values.data : undefined) ?? pictured.current;
  const showsFigures = !runner.heavy || pictured.current === form.values.data;

  const typed = useReading(
    form,
    (read) => (stored && size > 0 && ready ? readCell(read, stored.tensor.shape) : undefined),
    [stored, ready],
  );
  const lastSelected = useRef(0);
  const selected = (lastSelected.current = clamp(typed.value ?? lastSelected.current, 0, size - 1));
  const cell = useMemo(
    () => stored && size > 0 && traceCell(zp, stored, selected),
    [stored, selected],
  );
  const onSelect = (flat: number) =>
    form.set({ cell: indexOf(stored?.tensor.shape ?? [], flat).join(", ") }, { continuous: true });

  return (
    <article class="tensor-view">
      <Opening form={form} title="A whole tensor on one grid">
        Many <b class="real">real values</b> share a scale and a zero point, so the widest of them
        decides how coarse the <b class="integer">codes</b> are for all. Pick a cell to follow it,
        and watch where the <b class="error">error</b> goes.
      </Opening>
      <Activity runner={runner} label={ready ? "Working on the figures below…" : "Quantizing…"} />
      {drop.hovering && <p class="drop-sign">Drop the file to quantize it</p>}
      {drop.problem && <FieldFeedback feedback={drop} />}

      {(stored ?? !stale) && (
        <Results stale={stale}>
          <Awaited reading={{ ...reading, ready: ready || stale }}>
            {(shown) => (
              <div class="card" data-part="maps">
                <LinkedMaps stored={shown} selected={selected} onSelect={onSelect} />
                {cell && <CellPanel form={form} stored={shown} cell={cell} />}
                <TakeOut
                  noun="codes"
                  tensor={{ shape: shown.tensor.shape, values: shown.tensor.codes }}
                  params={shown.tensor}
                />
              </div>
            )}
          </Awaited>
        </Results>
      )}
      <EditsBar form={form} />

      <div class="stage even">
        <TensorControls form={form} />
        {cell && (
          <Results stale={stale}>
            <div data-part="cell">
              <CellSteps cell={cell} />
              <div class="fields cell-tools">
                <TextField form={form} name="cell" label="Cell" placeholder="0" />
              </div>
            </div>
          </Results>
        )}
      </div>

      {stored && size > 0 && showsFigures && (
        <Results stale={stale}>
          <TensorSections {...{ runner, stored, selected, onSelect }} wait={!ready} />
        </Results>
      )}
    </article>
  );
}
