import { useMemo } from "preact/hooks";
import { CopyButton } from "../components/CopyButton";
import { attempt, useCore } from "../core";
import type { DataFile, Example, Language } from "./example";
import { writeSnippet } from "./writeSnippet";

export interface PanelProps {
  example: Example;
  language: Language;
  title: string;
}

const HOW_TO_RUN: Record<Language, string> = {
  pytorch: "python example.py",
  cpp: "c++ -std=c++20 -Icore/include example.cpp build/core/libzeropoint_core.a",
  javascript: "node example.mjs",
};

export function SnippetPanel({ example, language, title }: PanelProps) {
  const zp = useCore();
  const written = useMemo(
    () => attempt(() => writeSnippet(zp, example, language)),
    [example, language],
  );

  const snippet = written.ok ? written.value : { refusal: written.message };
  if ("refusal" in snippet) {
    return (
      <p class="copy-refusal" role="status" data-language={language}>
        {snippet.refusal}
      </p>
    );
  }
  const { code, files } = snippet;

  return (
    <div class="snippet" data-language={language}>
      <div class="snippet-bar">
        <CopyButton text={() => code}>Copy the code</CopyButton>
        {files.map((file) => (
          <button key={file.name} type="button" onClick={() => save(file)}>
            Download {file.name}
          </button>
        ))}
      </div>
      <pre tabIndex={0} role="region" aria-label={`${title} code`}>
        {code
          .split(language === "pytorch" ? /(# .*)/ : /(\/\/ .*)/)
          .map((part, position) => (position % 2 ? <i key={position}>{part}</i> : part))}
      </pre>
      <p class="note">
        Run <code>{HOW_TO_RUN[language]}</code>
        {language !== "pytorch" && " in zeropoint’s folder, once it is built"}.
        {files.length > 0 && " The data is too long to write out, so save it in the same folder."}
      </p>
    </div>
  );
}

function save({ name, content }: DataFile) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
  // The browser reads the address only once the download has begun.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
