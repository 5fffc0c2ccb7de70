import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** What surrounds a view: the whole page, someone else's page, or a lesson. */
export type Framing = "page" | "embed" | "lesson";

export const FramingContext = createContext<Framing>("page");

export function useFraming(): Framing {
  return useContext(FramingContext);
}
