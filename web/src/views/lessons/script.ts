/** What a lesson is made of. The lessons themselves are in `course/`. */

import type { ComponentChildren } from "preact";
import type { Zeropoint } from "zeropoint";
import type { Fields } from "../../address/link";

/** A state of a real view, and the place in it to look at. */
export interface Scene {
  view: string;
  fields: Fields;
  /** The `data-part` of an element of that view. */
  part: string;
  /** The steps within that part which the text is about. */
  steps?: readonly string[];
}

export interface Beat {
  title: string;
  text: ComponentChildren;
  scene: Scene;
}

/** A wrong answer that is often given, and what led to it. */
export interface Mistake {
  answer: number;
  reason: ComponentChildren;
}

/** The student predicts a number. Until then, the scene and the working stay out of the page. */
export interface Check {
  question: ComponentChildren;
  /** All that is needed to answer, each with its label. */
  given: Readonly<Record<string, ComponentChildren>>;
  /** What the number is called, beside the box for it. */
  asked: string;
  answer: number;
  /** Where the number is not one to work out by hand: the candidates, the right one among them. */
  choices?: readonly { answer: number; label: ComponentChildren }[];
  mistakes: readonly Mistake[];
  working: ComponentChildren;
  scene: Scene;
}

export interface Script {
  beats: readonly Beat[];
  check: Check;
}

export interface Lesson {
  /** Its name in a link. */
  id: string;
  title: string;
  summary: string;
  /** Runs the lesson's examples on the core, and writes the text around the results. */
  write(zp: Zeropoint): Script | Promise<Script>;
}

export interface Chapter {
  title: string;
  summary: string;
  lessons: readonly Lesson[];
}
