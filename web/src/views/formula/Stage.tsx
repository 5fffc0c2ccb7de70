import { useState } from "preact/hooks";
import { Results } from "../../components/Essay";
import { StepList } from "../../components/StepList";
import { PlayerBar, STEPPING, usePlayback } from "../../components/StepPlayer";
import { setField } from "../../form/Fields";
import { Equation } from "./Equation";
import type { FormulaForm } from "./fields";
import { FormulaControls } from "./FormulaControls";
import { Narration } from "./Narration";
import { NumberLines } from "./NumberLines";
import type { Formula } from "./readFormula";

interface StageProps {
  form: FormulaForm;
  formula: Formula | undefined;
  stale: boolean;
  fall: number;
  onHold(held: boolean): void;
}

/** The picture, the formula and the steps. A step that is chosen or pointed at is lit in all three. */
export function Stage({ form, formula, stale, fall, onHold }: StageProps) {
  const steps = formula?.steps ?? [];
  const positionOf = (id: string | undefined) => steps.findIndex((step) => step.id === id);
  const [pointedId, setPointedId] = useState<string>();
  const chosen = positionOf(form.values.step);
  const playback = usePlayback(steps.length, chosen >= 0 ? chosen : null, (next) => {
    setPointedId(undefined);
    form.set({ step: steps[next ?? -1]?.id ?? "" }, STEPPING);
  });
  const activeId = (steps[positionOf(pointedId)] ?? steps[chosen])?.id;

  function chooseTerm(event: MouseEvent) {
    const position = positionOf(stepAt(event, "[data-term], [data-mark]"));
    if (position >= 0) playback.select(position === chosen ? null : position);
  }

  return (
    <div
      class="stage formula-stage"
      onPointerMove={(event) => event.pointerType !== "touch" && setPointedId(stepAt(event))}
      onPointerLeave={() => setPointedId(undefined)}
      onFocusIn={(event) => setPointedId(stepAt(event, "[data-step]:has(:focus-visible)"))}
      onFocusOut={() => setPointedId(undefined)}
    >
      <div class="card" data-part="picture" onClick={chooseTerm}>
        {formula && (
          <Results stale={stale}>
            <NumberLines
              {...{ formula, activeId, fall, onHold }}
              onMove={(name, value) => setField(form, name, String(value), true)}
            />
            <Equation formula={formula} activeId={activeId} stale={stale} />
            <div class="subtitles" onKeyDown={playback.onKeyDown}>
              <Narration formula={formula} activeId={activeId} />
              <PlayerBar playback={playback} />
            </div>
          </Results>
        )}
        <FormulaControls form={form} formula={formula} />
      </div>
      {formula && (
        <Results stale={stale}>
          <div data-part="steps" onKeyDown={playback.onKeyDown}>
            <StepList
              label="Step by step"
              steps={steps}
              active={playback.current}
              pointed={positionOf(pointedId)}
              spelledOut
              onSelect={playback.select}
            />
            <p class="visually-hidden" aria-live="polite">
              {steps[chosen]?.explanation}
            </p>
          </div>
        </Results>
      )}
    </div>
  );
}

/** The step whose term, mark or row an event happened in. */
function stepAt(event: Event, selector = "[data-term], [data-mark], [data-step]") {
  const { term, mark, step } =
    (event.target as Element).closest<HTMLElement>(selector)?.dataset ?? {};
  return term ?? mark ?? step;
}
