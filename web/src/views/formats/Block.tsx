import type { Formats } from "zeropoint/formats";
import { Fold, Results, Section } from "../../components/Essay";
import { StepList } from "../../components/StepList";
import { Value } from "../../components/Value";
import { countOf, typesetProse } from "../../drawing/text";
import { SelectField, TextField } from "../../form/Fields";
import { TensorField } from "../../form/TensorField";
import { useReading } from "../../form/useReading";
import { Bytes } from "./Bytes";
import { CodeBits } from "./CodeBits";
import type { FormatsForm } from "./fields";
import { flipsOf, readBlocks, readCell, readDiagnosis, readFormat } from "./readBlock";
import { RuleField } from "./RuleField";
import { Values } from "./Values";

/** A block's values, its bytes, and the steps between the two for one value. */
export function Block({ form, formats }: { form: FormatsForm; formats: Formats }) {
  const format = useReading(form, (read) => readFormat(read, formats)).value;
  const { value: blocks, stale } = useReading(form, (read) => readBlocks(read, formats));
  const sound = stale ? undefined : blocks;
  const chosen = useReading(form, (read) => sound && readCell(read, formats, sound), [sound]);
  const diagnosis = useReading(form, (read) => sound && readDiagnosis(read, formats, sound), [
    sound,
  ]);
  const { cell = 0, encoding } = (!chosen.stale && chosen.value) || {};
  const decoding = blocks?.decodings[cell];
  const canEncode = format?.rules.length !== 0;
  const select = (flat: number) => form.set({ cell: String(flat) }, { continuous: true });

  function flip(bit: number) {
    const own = `${cell}:${bit}`;
    const flips = flipsOf(form.values.flips);
    const next = flips.includes(own) ? flips.filter((one) => one !== own) : [...flips, own];
    form.set({ flips: next.join(",") });
  }

  const packedField = (
    <TextField
      form={form}
      name="packed"
      label="Bytes from a file, in hexadecimal"
      placeholder={canEncode ? "Blank: encode the values" : "Blank: a block from llama.cpp"}
    />
  );
  return (
    <>
      <Section
        title="One block, one scale"
        part="block"
        intro="Four bits cannot span a whole tensor, so a few neighbours share a scale of their own. Pick a value or a byte to see which bits belong together."
      >
        <div class="pair">
          <SelectField
            form={form}
            name="format"
            label="Format"
            options={formats.numberFormats
              .filter(({ blockSize }) => blockSize > 0)
              .map(({ name, title }) => ({ value: name, title: `${name}: ${title}` }))}
          />
          {canEncode ? <RuleField form={form} name="like" format={format} /> : packedField}
        </div>
        {canEncode && <TensorField form={form} name="values" label="Values" rows={4} />}
        {blocks && decoding && (
          <Results stale={stale}>
            <div class="card block-picture" data-part="bytes">
              <p class="note">
                {countOf(blocks.decodings.length, "value")} in{" "}
                {countOf(blocks.tensor.packed.length, "byte")}. A bar is what a code stands for
                {blocks.values && ", and a dot what was encoded"}.
              </p>
              <Values blocks={blocks} cell={cell} onSelect={select} />
              <Bytes
                packed={blocks.tensor.packed}
                decodings={blocks.decodings}
                cell={cell}
                onSelect={select}
              />
              <div class="block-cell">
                <p role="status">
                  Value {cell} has the code{" "}
                  <Value value={decoding.code} precision="integer" kind="integer" />, which stands
                  for <Value value={decoding.value} kind="real" />.
                </p>
                <CodeBits format={blocks.format} code={decoding.code} onFlip={flip} />
              </div>
            </div>
          </Results>
        )}
        <div class="pair">
          <TextField form={form} name="cell" label="Value" />
          <TextField form={form} name="flips" label="Flipped bits" placeholder="value:bit" />
        </div>
        {canEncode && (
          <Fold
            title="Start from bytes, or find the rule that gave my codes"
            form={form}
            names={["packed", "got"]}
          >
            <div class="controls">
              {packedField}
              <TensorField form={form} name="got" label="I got these codes, or values" rows={2} />
              {!diagnosis.stale && diagnosis.value && (
                <p class="finding-summary" role="status">
                  {typesetProse(diagnosis.value.summary)}
                </p>
              )}
            </div>
          </Fold>
        )}
      </Section>
      {decoding && (
        <Results stale={stale}>
          <div class="stage even">
            {encoding && (
              <div data-part="encode">
                <p class="eyebrow">
                  Into the block{!form.isDefault("flips") && ", before any flip"}
                </p>
                <StepList label={`Steps that encode value ${cell}`} steps={encoding} />
              </div>
            )}
            <div data-part="decode">
              <p class="eyebrow">Out of its bytes</p>
              <StepList label={`Steps that decode value ${cell}`} steps={decoding.steps} />
            </div>
          </div>
        </Results>
      )}
    </>
  );
}
