import { useMemo } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results, Section } from "../../components/Essay";
import { Finding } from "../../components/Finding";
import { StepPlayer } from "../../components/StepPlayer";
import { useSettled } from "../../drawing/hooks";
import { TextField } from "../../form/Fields";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { Equation } from "./Equation";
import { formulaSpec } from "./fields";
import { FormulaControls } from "./FormulaControls";
import { Frameworks } from "./Frameworks";
import { NumberLines } from "./NumberLines";
import { readFormula } from "./readFormula";
import { Slips } from "./Slips";
import { Staircases } from "./Staircases";

export function FormulaView(navigation: Navigation) {
  const form = useForm(formulaSpec, navigation);
  const { value: formula, stale } = useReading(form, readFormula);
  const diagnosis = useReading(
    form,
    (read) => {
      const got = read.optionalNumber("got");
      if (got === undefined || !formula || stale) return undefined;
      return read.blame("got", () => read.zp.diagnoseQuantize([formula.x], [got], formula.options));
    },
    [formula, stale],
  );

  const position = formula?.steps.findIndex(({ id }) => id === form.values.step) ?? -1;
  const activeId = formula?.steps[position]?.id;
  const selectStep = (next: number | null) =>
    form.set({ step: formula?.steps[next ?? -1]?.id ?? "" }, { continuous: true });

  const settled = useSettled(formula);
  const figures = useMemo(
    () =>
      settled && {
        staircases: <Staircases formula={settled} />,
        slips: <Slips formula={settled} />,
        frameworks: <Frameworks formula={settled} onChoose={(like) => form.set({ like })} />,
      },
    [settled],
  );

  return (
    <article>
      <Opening form={form} title="How a real number becomes an integer">
        A <b class="real">real number</b> is measured in steps of the scale, rounded, and moved by
        the zero point. The <b class="integer">integer</b> is what gets stored, and what rounding
        loses is the <b class="error">error</b>.
      </Opening>

      <div class="stage">
        <div class="card">
          {formula && (
            <Results stale={stale}>
              <NumberLines
                formula={formula}
                activeId={activeId}
                onMove={(x) => form.set({ x }, { continuous: true })}
              />
              <Equation formula={formula} activeId={activeId} stale={stale} />
            </Results>
          )}
          <FormulaControls form={form} formula={formula} />
        </div>
        {formula && (
          <Results stale={stale}>
            <StepPlayer
              label="Step by step"
              steps={formula.steps}
              active={position >= 0 ? position : null}
              onSelect={selectStep}
            />
          </Results>
        )}
      </div>

      {formula && (
        <Results stale={stale}>
          <Section
            title="Every input at once"
            intro="Plot the code for every real number and you get a staircase. Each tread is one scale wide, so inside the range the error stays within half a step. Past either end the stairs stop, and the error grows without limit."
          >
            {figures?.staircases}
          </Section>
          <Section
            title="The wrong formulas"
            intro="Is it x·s + z, or x/s − z? These are the usual slips, each run on your numbers. Some give the right code by luck, which is how they survive a test."
          >
            {figures?.slips}
          </Section>
          <Section
            title="One formula, several answers"
            intro="Some frameworks divide by the scale, and some multiply by its reciprocal. Some send a tie to the even integer, and some away from zero. Near a tie, that changes the code."
          >
            {figures?.frameworks}
          </Section>
          <Section
            title="Which rule gave my number?"
            intro="If your own code gives something else for these numbers, type it here. Every rule and every usual slip is tried against it."
          >
            <div class="fields">
              <TextField form={form} name="got" label="I got" placeholder="a code" />
            </div>
            <Finding
              reading={diagnosis}
              onAdopt={({ like, unfused }) => form.set({ like, unfused: unfused ? "1" : "" })}
            />
          </Section>
        </Results>
      )}
    </article>
  );
}
