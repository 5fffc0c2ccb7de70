import { lessons } from "./course";
import { CONTENTS_LINK, linkTo } from "./place";
import type { Lesson } from "./script";

interface StepperProps {
  lesson: Lesson;
  /** One for each step, the check included. */
  titles: readonly string[];
  step: number;
  /** Whether the check is waiting for its answer. */
  asking: boolean;
}

/** Back, a mark for each step, and on. */
export function Stepper({ lesson, titles, step, asking }: StepperProps) {
  const linkToStep = (number: number) => linkTo({ lesson: lesson.id, step: String(number) });
  const following = lessons[lessons.indexOf(lesson) + 1];
  const last = step === titles.length;
  const afterLesson = following ? linkTo({ lesson: following.id }) : CONTENTS_LINK;
  const onward = !last ? "Next" : asking ? "Skip" : following ? "Next lesson" : "Finish";

  return (
    <nav class="stepper" aria-label="Steps of this lesson">
      <a class="lesson-button" href={step > 1 ? linkToStep(step - 1) : CONTENTS_LINK}>
        {step > 1 ? "Back" : "Contents"}
      </a>
      <ol>
        {titles.map((title, position) => (
          <li key={position}>
            <a
              href={linkToStep(position + 1)}
              title={title}
              aria-label={`Step ${position + 1}: ${title}`}
              aria-current={position + 1 === step ? "step" : undefined}
            />
          </li>
        ))}
      </ol>
      <a
        class={asking ? "lesson-button" : "lesson-button primary"}
        href={last ? afterLesson : linkToStep(step + 1)}
        // The second click of a double one would skip the question.
        onClick={(event) => asking && event.detail > 1 && event.preventDefault()}
      >
        {onward}
      </a>
    </nav>
  );
}
