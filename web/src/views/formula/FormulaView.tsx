import { useMemo, useState } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results, Section } from "../../components/Essay";
import { Finding } from "../../components/Finding";
import { useFraming } from "../../components/Framing";
import { useSettled } from "../../drawing/hooks";
import { TextField } from "../../form/Fields";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { formulaSpec } from "./fields";
import { Figures } from "./Figures";
import { readFormula } from "./readFormula";
import { Stage } from "./Stage";

export function FormulaView(navigation: Navigation) {
  const form = useForm(formulaSpec, navigation);
  const { value: formula, stale } = useReading(form, readFormula);
  const diagnosis = useReading(
    form,
    (read) => {
      const got = read.optionalNumber("got");
      if (got === undefined || !formula || stale) return undefined;
      if (got !== formula.code && Math.fround(got) === formula.restored && !Number.isInteger(got)) {
        read.note("got", `That is the real number that the code ${formula.code} reads back as.`);
        return undefined;
      }
      return read.blame("got", () => read.zp.diagnoseQuantize([formula.x], [got], formula.options));
    },
    [formula, stale],
  );

  // s moves from stop to stop, so its drag is full of pauses.
  const [held, setHeld] = useState(false);
  const settled = useSettled(formula, held);
  const figures = useMemo(
    () => settled && <Figures formula={settled} onChooseRule={(like) => form.set({ like })} />,
    [settled],
  );

  const [examplesOpened, setExamplesOpened] = useState(0);
  function countExample(event: MouseEvent) {
    if ((event.target as Element).closest(".examples a")) setExamplesOpened(examplesOpened + 1);
  }

  return (
    <article onClick={countExample}>
      <Opening form={form} title="How a real number becomes an integer">
        A <b class="real">real number</b> is measured in steps of the scale, rounded, and moved by
        the zero point. The <b class="integer">integer</b> is what gets stored, and what rounding
        loses is the <b class="error">error</b>. Drag <var>x</var>, <var>s</var> or <var>z</var>.
      </Opening>
      <Stage form={form} formula={formula} stale={stale} fall={examplesOpened} onHold={setHeld} />
      {useFraming() === "page" && <Invitation />}
      <Results stale={stale}>{figures}</Results>
      <Section
        title="Which rule gave my number?"
        part="diagnosis"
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
    </article>
  );
}

function Invitation() {
  return (
    <p class="invitation">
      <span>
        <strong>New to quantization?</strong> Short lessons lead from this picture to a whole
        network, and each ends with an answer for you to predict.
      </span>
      <a href="#/lessons">Start learning</a>
    </p>
  );
}
