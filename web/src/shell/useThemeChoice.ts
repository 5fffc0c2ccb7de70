import { useState } from "preact/hooks";
import { useMediaQuery } from "../drawing/hooks";
import type { Theme } from "../drawing/theme";

export const THEME_CHOICES = ["system", "light", "dark"] as const;
export type ThemeChoice = (typeof THEME_CHOICES)[number];

/** index.html reads it too, to set the theme before the first paint. */
const STORAGE_KEY = "zeropoint-theme";

/** The link's theme, or else the one chosen on an earlier visit, or else the system's. */
export function useThemeChoice(linked: string | undefined) {
  const [chosen, setChosen] = useState(recall);
  const systemIsDark = useMediaQuery("(prefers-color-scheme: dark)");
  const choice = toChoice(linked) ?? chosen;
  const theme: Theme = choice !== "system" ? choice : systemIsDark ? "dark" : "light";

  // An effect would be too late: the canvases below read their colours in theirs, which run first.
  const root = document.documentElement;
  if (root.dataset.theme !== theme) root.dataset.theme = theme;

  function choose(next: ThemeChoice) {
    setChosen(next);
    try {
      localStorage.setItem(STORAGE_KEY, next);
    } catch {
      // Where storage is blocked, the choice lasts for this visit.
    }
  }
  return { theme, choice, choose };
}

export function toChoice(text: string | null | undefined): ThemeChoice | undefined {
  return THEME_CHOICES.find((choice) => choice === text);
}

function recall(): ThemeChoice {
  try {
    return toChoice(localStorage.getItem(STORAGE_KEY)) ?? "system";
  } catch {
    return "system";
  }
}
