import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { DeadEnd } from "../../components/DeadEnd";
import { useCore } from "../../core";
import { judge, readAnswer } from "./answers";
import { Feedback, Question } from "./Check";
import { lessons } from "./course";
import { addressOf, CONTENTS_LINK, linkTo, type Place } from "./place";
import { recordPasses } from "./progress";
import type { Lesson, Script } from "./script";
import { Stage } from "./Stage";
import { Stepper } from "./Stepper";
import { useScript } from "./useScript";

interface LessonProps {
  lesson: Lesson;
  place: Place;
  navigate: Navigation["navigate"];
}

export function LessonPage(props: LessonProps) {
  const { lesson, place } = props;
  const script = useScript(lesson);
  if (!script) return <p role="status">Loading…</p>;
  if (!script.ok) {
    return (
      <DeadEnd title="This lesson did not load">
        Reload the page to try again. The browser said: {script.message}
      </DeadEnd>
    );
  }
  const step = Number(place.step ?? 1);
  const count = script.value.beats.length + 1;
  if (!Number.isInteger(step) || step < 1 || step > count) {
    return (
      <DeadEnd title="This link is broken">
        This lesson has the steps 1 to {count}, and the link asks for “{place.step}”.{" "}
        <a href={linkTo({ lesson: lesson.id })}>Start it from the beginning.</a>
      </DeadEnd>
    );
  }
  return <LessonStep {...props} script={script.value} step={step} />;
}

/** The text of one step, beside the view that it talks about. */
function LessonStep(props: LessonProps & { script: Script; step: number }) {
  const { lesson, place, navigate, script, step } = props;
  const { beats, check } = script;
  const zp = useCore();
  const beat = beats[step - 1];
  const answer = beat || place.answer === undefined ? undefined : readAnswer(zp, place.answer);
  const judgement = answer?.ok ? judge(check, answer.value) : undefined;
  // After a wrong guess the question stays, until the student asks for its answer.
  const [guess, setGuess] = useState<string>();
  const isSettled = judgement && (judgement.right || guess !== place.answer);
  const asking = !beat && !isSettled;

  const root = useRef<HTMLElement>(null);
  const guide = useRef<HTMLElement>(null);
  const page = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState(false);
  const moment = `${step} ${asking}`;
  useLayoutEffect(() => {
    setFolded(false);
    page.current?.scrollTo(0, 0);
    if (asking) scrollTo(0, 0);
    // The question takes the keyboard, so that one Enter too many does not skip it. Otherwise what
    // was pressed to get here may be gone, and the way on stands in for it.
    const lost = document.activeElement === document.body && navigator.userActivation?.isActive;
    const wanted = asking ? "[name=answer]" : ".stepper > :last-child";
    if (lost || (asking && guide.current?.contains(document.activeElement))) {
      root.current?.querySelector<HTMLElement>(wanted)?.focus({ preventScroll: true });
    }
  }, [moment]);

  const here = { lesson: lesson.id, step: String(step) };
  const { scene } = beat ?? check;
  /** Only an answer that was given here counts, and not one that came in a link. */
  function commit(text: string) {
    setGuess(text);
    const given = readAnswer(zp, text);
    if (given.ok && judge(check, given.value).right) recordPasses([lesson.id]);
    navigate(addressOf({ ...here, answer: text }), { replace: false });
  }
  /** A view's own changes stay in the lesson. Its way to another view leads out. */
  const follow: Navigation["navigate"] = (changed, options) => {
    const stays = changed.view === scene.view;
    navigate(stays ? addressOf({ ...here, answer: place.answer, changed }) : changed, options);
  };
  const number = lessons.indexOf(lesson) + 1;
  return (
    <article ref={root} class={asking ? "lesson asking" : "lesson"}>
      <section ref={guide} class="guide" aria-label="Lesson">
        <header class="guide-header">
          <a class="eyebrow" href={CONTENTS_LINK} title="All lessons">
            Lesson {number} of {lessons.length}
          </a>
          <h1>{lesson.title}</h1>
          <button
            type="button"
            class="lesson-quiet guide-fold"
            aria-expanded={!folded}
            onClick={() => setFolded(!folded)}
          >
            {folded ? "Show text" : "Hide text"}
          </button>
        </header>
        <div
          ref={page}
          class={folded ? "guide-text folded" : "guide-text"}
          role="group"
          aria-label="Text"
          aria-live="polite"
          tabindex={0}
        >
          <div key={moment} class="beat">
            {beat ? (
              <>
                <h2>{beat.title}</h2>
                {beat.text}
              </>
            ) : judgement ? (
              <Feedback
                check={check}
                judgement={judgement}
                onReveal={isSettled ? undefined : () => setGuess(undefined)}
              />
            ) : (
              <>
                <h2>Your turn</h2>
                <p>
                  Predict the answer. Once you commit to one, the picture comes back and shows it.
                </p>
              </>
            )}
          </div>
        </div>
        <Stepper
          lesson={lesson}
          titles={[...beats.map(({ title }) => title), "Your turn"]}
          step={step}
          asking={asking}
        />
        {place.changed && !asking && (
          <p class="guide-changed note">
            You have changed the example.{" "}
            <a href={linkTo({ ...place, changed: undefined })}>Put it back</a>
          </p>
        )}
      </section>
      {asking ? (
        <Question check={check} onCommit={commit} />
      ) : (
        <Stage scene={scene} changed={place.changed} guide={guide} onChange={follow} />
      )}
    </article>
  );
}
