import { useRef } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results } from "../../components/Essay";
import { StepPlayer, STEPPING } from "../../components/StepPlayer";
import { TakeOut } from "../../components/TakeOut";
import { clamp } from "../../drawing/scales";
import { indexOf } from "../../drawing/shape";
import { TextField } from "../../form/Fields";
import { readCell } from "../../form/readOptions";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import "../../styles/matmul.css";
import { Activity, Awaited } from "../../work/Activity";
import { roughCount, useJob, useRunner } from "../../work/useRunner";
import { type MatmulForm, matmulSpec } from "./fields";
import "./figures.css";
import { matmulJobs } from "./jobs";
import { MatmulControls } from "./MatmulControls";
import { MatmulSections } from "./MatmulSections";
import { Operands } from "./Operands";
import { Route } from "./Route";
import { Terms } from "./Terms";
import { Verdict } from "./Verdict";

/** Up to about this many products, even a diagnosis is done within a few frames. */
const MOST_LIGHT_PRODUCTS = 2 ** 18;

/** No operation has more products than each value of one operand with each of the other. */
function isHeavy({ values }: MatmulForm): boolean {
  const widelyPadded = values.op === "conv2d" && /\d{2}|e|local/i.test(values.padding);
  return widelyPadded || roughCount(values.a) * roughCount(values.b) > MOST_LIGHT_PRODUCTS;
}

export function MatmulView(navigation: Navigation) {
  const form = useForm(matmulSpec, navigation);
  const runner = useRunner(form, matmulJobs, {
    spawn: () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
    heavy: isHeavy(form),
  });
  const reading = useJob(runner, "shown");
  const { value: shown, stale, ready } = reading;
  const shape = shown?.floatAnswer.shape ?? [];
  const size = shown?.output.values.length ?? 0;

  const typed = useReading(
    form,
    (read) => (size > 0 && ready ? readCell(read, shape) : undefined),
    [shown, ready],
  );
  const lastSelected = useRef(0);
  const selected = (lastSelected.current = clamp(typed.value ?? lastSelected.current, 0, size - 1));
  const select = (flat: number) =>
    form.set({ cell: indexOf(shape, flat).join(", ") }, { continuous: true });

  const job = { position: selected, wait: !ready || size === 0 };
  const tracing = useJob(runner, "traced", job);
  const diagnosis = useJob(runner, "diagnosis", job);
  const traced = size > 0 ? tracing.value : undefined;
  const steps = traced?.steps ?? [];
  const position = steps.findIndex(({ id }) => id === form.values.step);
  const player = {
    steps,
    active: position >= 0 ? position : null,
    onSelect: (next: number | null) => form.set({ step: steps[next ?? -1]?.id ?? "" }, STEPPING),
  };

  return (
    <article>
      <Opening form={form} title="Multiplying matrices in integers">
        Quantize two <b class="real">real matrices</b> and their product needs only{" "}
        <b class="integer">integer</b> multiplies and adds, with one rescaling at the end. Pick an
        output to trace it to the bit, and to see its <b class="error">error</b>.
      </Opening>
      <Activity runner={runner} label={ready ? "Tracing the output…" : "Multiplying…"} />

      {(shown ?? !stale) && (
        <Results stale={stale}>
          <Awaited reading={{ ...reading, ready: ready || stale }}>
            {(operation) => (
              <div class="card" data-part="operands">
                <Operands
                  traced={traced}
                  operation={operation}
                  selected={selected}
                  onSelect={select}
                />
                {traced && (
                  <Route {...player} relu={"relu" in operation.example && operation.example.relu} />
                )}
                {size > 0 && <Verdict operation={operation} flat={selected} />}
                <TakeOut
                  noun="output"
                  tensor={{ shape: operation.floatAnswer.shape, values: operation.output.values }}
                  params={operation.output.kind === "codes" ? operation.output.tensor : undefined}
                />
              </div>
            )}
          </Awaited>
        </Results>
      )}

      <div class="stage even">
        <div>
          <MatmulControls form={form} />
          {traced && (
            <Results stale={stale}>
              <div data-part="terms">
                <Terms label={`Products of output ${traced.index}`} terms={traced.terms} />
              </div>
            </Results>
          )}
        </div>
        {traced && (
          <Results stale={stale}>
            <div data-part="steps">
              <StepPlayer label={`Steps of output ${traced.index}`} {...player} />
              <div class="fields traced-output">
                <TextField form={form} name="cell" label="Traced output" placeholder="0" />
              </div>
            </div>
          </Results>
        )}
      </div>

      <MatmulSections {...{ form, shown, traced, diagnosis, stale }} />
    </article>
  );
}
