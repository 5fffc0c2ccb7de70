import "./formats.css";
import type { Formats } from "zeropoint/formats";
import type { Navigation } from "../../address/useAddress";
import { Opening, Section } from "../../components/Essay";
import { useForm } from "../../form/useForm";
import { Block } from "./Block";
import { formatsSpec } from "./fields";
import { sharedFormats } from "./library";
import { OneNumber } from "./OneNumber";
import { Ranking } from "./Ranking";

export async function loadFormatsView() {
  const formats = await sharedFormats();
  return (navigation: Navigation) => <FormatsView navigation={navigation} formats={formats} />;
}

function FormatsView({ navigation, formats }: { navigation: Navigation; formats: Formats }) {
  const form = useForm(formatsSpec, navigation);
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
