import { lazyView } from "./lazyView";
import { playgrounds, type View } from "./playgrounds";

export const lessons: View = {
  path: "lessons",
  title: "Lessons",
  summary: "New to quantization? Start here",
  Component: lazyView(async () => (await import("./lessons/LessonsView")).LessonsView),
};

/** In the order of the menu. The first is the front page. */
export const views: readonly View[] = [...playgrounds, lessons];
