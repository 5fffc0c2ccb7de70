import { createContext } from "preact";
import { useContext } from "preact/hooks";

export type Theme = "light" | "dark";

export const ThemeContext = createContext<Theme>("light");

/** The theme in force. A canvas lists it among its effect's inputs, to be painted again. */
export function useTheme(): Theme {
  return useContext(ThemeContext);
}
