import "./formats.css";
import { useEffect, useState } from "preact/hooks";
import type { Formats } from "zeropoint/formats";
import type { Navigation } from "../../address/useAddress";
import { DeadEnd } from "../../components/DeadEnd";
import { Opening, Section } from "../../components/Essay";
import { messageOf } from "../../core";
import { useForm } from "../../form/useForm";
import { Block } from "./Block";
import { formatsSpec } from "./fields";
import { sharedFormats } from "./library";
import { OneNumber } from "./OneNumber";
import { Ranking } from "./Ranking";

export function FormatsView(navigation: Navigation) {
  const form = useForm(formatsSpec, navigation);
  const [{ formats, problem }, setLoaded] = useState<{ formats?: Formats; problem?: string }>({});
  useEffect(() => {
    sharedFormats().then(
      (loaded) => setLoaded({ formats: loaded }),
      (error: unknown) => setLoaded({ problem: messageOf(error) }),
    );
  }, []);

  if (problem) {
    return (
      <DeadEnd title="The formats did not load">
        Reload the page to try again. The browser said: {problem}
      </DeadEnd>
    );
  }
  if (!formats) return <p role="status">Loading…</p>;
  return (
    <div class="formats">
      <Opening form={form} title="Fewer bits: small floats and blocks">
        A small float spaces its grid unevenly, so a <b class="real">real number</b> keeps a few
        digits at any size. Type one, and see the <b class="integer">bits</b> and the{" "}
        <b class="error">error</b> that each format gives it. Click a bit to flip it.
      </Opening>
      <OneNumber form={form} formats={formats} />
      <Block form={form} formats={formats} />
      <Section
        title="Which format suits my tensor?"
        part="ranking"
        intro="Each format encodes the whole tensor under its default rule. Its bits include each value’s share of the scales. A bit more is worth about 6 dB, so a format above its neighbours spends its bits well."
      >
        <Ranking form={form} formats={formats} />
      </Section>
    </div>
  );
}
