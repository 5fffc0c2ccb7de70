import { useState } from "preact/hooks";
import { chapters, lessons } from "./course";
import { linkTo } from "./place";
import { forgetProgress, passedLessons, recordPasses } from "./progress";
import type { Lesson } from "./script";

export function Contents() {
  const [passed, setPassed] = useState(() => new Set(passedLessons()));
  const count = lessons.filter(({ id }) => passed.has(id)).length;
  const next = lessons.find(({ id }) => !passed.has(id));

  const [forgotten, setForgotten] = useState<readonly string[]>([]);

  function forget() {
    setForgotten(passedLessons());
    forgetProgress();
    setPassed(new Set());
  }

  function restore() {
    recordPasses(forgotten);
    setForgotten([]);
    setPassed(new Set(passedLessons()));
  }

  return (
    <article class="course">
      <header class="course-opening">
        <h1>Quantization, from the first number on</h1>
        <p class="lede">
          How <b class="real">real numbers</b> become small <b class="integer">integers</b>, and
          where the <b class="error">error</b> goes. Each lesson takes two or three minutes, beside
          a picture that you can change, and ends with a number for you to predict.
        </p>
        <div class="course-start">
          {next && (
            <a class="lesson-button primary" href={linkTo({ lesson: next.id })}>
              {count === 0 ? "Start the first lesson" : `Go on with “${next.title}”`}
            </a>
          )}
          {forgotten.length > 0 && (
            <button type="button" class="lesson-quiet" onClick={restore}>
              Bring my progress back
            </button>
          )}
          {count > 0 && (
            <>
              <span class="muted">
                {count} of {lessons.length} done
              </span>
              <button type="button" class="lesson-quiet" onClick={forget}>
                Forget my progress
              </button>
            </>
          )}
        </div>
      </header>
      {chapters.map((chapter, position) => (
        <section key={chapter.title} class="chapter">
          <div class="prose">
            <span class="eyebrow">Chapter {position + 1}</span>
            <h2>{chapter.title}</h2>
            <p>{chapter.summary}</p>
          </div>
          <ol aria-label={chapter.title}>
            {chapter.lessons.map((lesson) => (
              <Entry key={lesson.id} lesson={lesson} done={passed.has(lesson.id)} />
            ))}
          </ol>
        </section>
      ))}
    </article>
  );
}

function Entry({ lesson, done }: { lesson: Lesson; done: boolean }) {
  return (
    <li>
      <a href={linkTo({ lesson: lesson.id })} data-lesson={lesson.id} data-done={done || undefined}>
        <span class="entry-number">{lessons.indexOf(lesson) + 1}</span>
        <span class="entry-title">
          {lesson.title} {done && <small>Done</small>}
        </span>
        <span class="entry-summary">{lesson.summary}</span>
      </a>
    </li>
  );
}
