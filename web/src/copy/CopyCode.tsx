import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../core";
import "./copy.css";
import type { Example, Language } from "./example";
import type { PanelProps } from "./SnippetPanel";

const TITLES: Record<Language, string> = {
  pytorch: "PyTorch",
  cpp: "C++",
  javascript: "JavaScript",
};

/** The example as a program that gives the same numbers. Its writers load when it is first asked for. */
export function CopyCode({ example }: { example: Example }) {
  const [language, setLanguage] = useState<Language>();
  const [loaded, setLoaded] = useState<{ Panel?: ComponentType<PanelProps>; problem?: string }>({});

  function choose(next: Language) {
    setLanguage(next === language ? undefined : next);
    import("./SnippetPanel").then(
      ({ SnippetPanel }) => setLoaded({ Panel: SnippetPanel }),
      (error: unknown) => setLoaded({ problem: messageOf(error) }),
    );
  }

  return (
    <div class="copy-code">
      <div class="copy-languages" role="group" aria-label="Show this example as code">
        {(Object.keys(TITLES) as Language[]).map((own) => (
          <button
            key={own}
            type="button"
            class={own === language ? "primary" : undefined}
            aria-pressed={own === language}
            onClick={() => choose(own)}
          >
            {TITLES[own]}
          </button>
        ))}
      </div>
      {language && loaded.Panel && (
        <loaded.Panel example={example} language={language} title={TITLES[language]} />
      )}
      {loaded.problem && (
        <p class="problem" role="alert">
          This part did not load. Reload the page to try again. The browser said: {loaded.problem}
        </p>
      )}
    </div>
  );
}
