import { useState } from "preact/hooks";
import { useCore } from "../../core";
import { FieldFeedback, useControl } from "../../form/Fields";
import { type Judgement, readAnswer } from "./answers";
import { plain, roughly } from "./prose";
import type { Check } from "./script";

/** Stands where the view was, which would give the answer away. */
export function Question({ check, onCommit }: { check: Check; onCommit(text: string): void }) {
  const zp = useCore();
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const control = useControl({ problem });

  function enter(next: string) {
    setText(next);
    setProblem(undefined);
  }

  function commit(event: Event) {
    event.preventDefault();
    const answer = readAnswer(zp, text);
    if (answer.ok) onCommit(text.trim());
    else setProblem(answer.message);
  }

  return (
    <form class="question card" aria-label="Predict the answer" onSubmit={commit}>
      <span class="eyebrow">Predict the answer</span>
      <div class="question-text">{check.question}</div>
      <dl class="givens">
        {Object.entries(check.given).map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="question-answer">
        {check.choices ? (
          <fieldset>
            <legend>{check.asked}</legend>
            {check.choices.map(({ answer, label }) => (
              <label key={answer} class="choice">
                <input type="radio" name="answer" onChange={() => enter(String(answer))} />
                <span>{label}</span>
              </label>
            ))}
          </fieldset>
        ) : (
          <div class="field">
            <label for={control.id}>{check.asked}</label>
            <input
              {...control}
              type="text"
              name="answer"
              autocomplete="off"
              value={text}
              onInput={(event) => enter(event.currentTarget.value)}
            />
          </div>
        )}
        <button type="submit" class="primary">
          Check my answer
        </button>
      </div>
      <FieldFeedback id={control["aria-describedby"]} feedback={{ problem }} />
    </form>
  );
}

/** `onReveal` is set while the right answer is still held back. */
export function Feedback(props: { check: Check; judgement: Judgement; onReveal?: () => void }) {
  const { check, judgement, onReveal } = props;
  const show = check.choices ? roughly : plain;
  const answer = (
    <output aria-label="The answer" aria-live="off">
      {show(check.answer)}
    </output>
  );
  if (judgement.right) {
    return (
      <>
        <h2>Yes, it is {answer}</h2>
        {check.working}
      </>
    );
  }
  return (
    <>
      <h2>{onReveal ? "Not quite" : <>Not quite: it is {answer}</>}</h2>
      <div class="mistake">
        <p>You said {show(judgement.given)}.</p>
        {judgement.mistake?.reason}
      </div>
      {onReveal ? (
        <p>
          Try again, or{" "}
          <button type="button" class="lesson-quiet" onClick={onReveal}>
            show the answer
          </button>
        </p>
      ) : (
        check.working
      )}
    </>
  );
}
