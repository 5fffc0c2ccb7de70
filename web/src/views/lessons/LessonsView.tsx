import { useLayoutEffect } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { DeadEnd } from "../../components/DeadEnd";
import { Contents } from "./Contents";
import { lessons } from "./course";
import { LessonPage } from "./LessonPage";
import { CONTENTS_LINK, readPlace, unknownNames } from "./place";
import "./contents.css";
import "./lesson.css";
import "./check.css";

export function LessonsView({ address, navigate }: Navigation) {
  const place = readPlace(address.fields);
  const lesson = lessons.find(({ id }) => id === place.lesson);
  const unknown = unknownNames(address.fields);
  useLayoutEffect(() => scrollTo(0, 0), [lesson]);

  if (!lesson && place.lesson !== "") {
    return (
      <DeadEnd title="This link is broken">
        There is no lesson called “{place.lesson}”. <a href={CONTENTS_LINK}>See all the lessons.</a>
      </DeadEnd>
    );
  }
  return (
    <>
      {unknown.length > 0 && (
        <p class="problem" role="alert">
          Lessons have no parameter called {unknown.map((name) => `“${name}”`).join(" or ")}, so
          that part of the link was left out.
        </p>
      )}
      {lesson ? (
        <LessonPage key={lesson.id} lesson={lesson} place={place} navigate={navigate} />
      ) : (
        <Contents />
      )}
    </>
  );
}
