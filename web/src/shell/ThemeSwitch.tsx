import { Icon } from "../components/Icon";
import { THEME_CHOICES, type ThemeChoice, toChoice } from "./useThemeChoice";

const LOOKS: Record<ThemeChoice, { title: string; icon: string }> = {
  system: {
    title: "Like the system",
    icon: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M9.3 3v10m1.3-9.5v9m1.3-8v7m1.1-5.5v4",
  },
  light: {
    title: "Light",
    icon: "M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5M8 1v1.5m0 11V15M1 8h1.5m11 0H15M3 3l1 1m8 8 1 1M3 13l1-1m8-8 1-1",
  },
  dark: { title: "Dark", icon: "M13.5 9.8A6 6 0 1 1 6.2 2.5a5.6 5.6 0 0 0 7.3 7.3" },
};

/** The browser's own menu, lying unseen over an icon of the current choice. */
export function ThemeSwitch(props: { choice: ThemeChoice; onChoose(choice: ThemeChoice): void }) {
  return (
    <span class="tool theme-switch">
      <Icon path={LOOKS[props.choice].icon} />
      <select
        aria-label="Theme"
        title="Theme"
        value={props.choice}
        onChange={(event) => props.onChoose(toChoice(event.currentTarget.value) ?? "system")}
      >
        {THEME_CHOICES.map((choice) => (
          <option key={choice} value={choice}>
            {LOOKS[choice].title}
          </option>
        ))}
      </select>
    </span>
  );
}
