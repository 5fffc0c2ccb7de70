import type { ModelLayer } from "zeropoint/models";
import { Fold } from "../../../components/Essay";
import { titleOfRule, useCore } from "../../../core";
import { SelectField, SwitchField, TextField } from "../../../form/Fields";
import { UnfusedField } from "../../../form/SharedFields";
import { TensorField } from "../../../form/TensorField";
import { type ModelForm, type Override, OVERRIDES } from "../fields";
import { useSession } from "../session";
import { OverrideField } from "./OverrideField";

export function ModelRuleField({ form }: { form: ModelForm }) {
  const zp = useCore();
  const { like } = useSession().model;
  const options = [
    { value: "", title: `Usual: ${titleOfRule(zp, like)}` },
    ...zp.rules.map(({ name, title }) => ({ value: name, title })),
  ];
  return <SelectField form={form} name="like" label="Compute like" options={options} />;
}

function applies(name: Override, { op, form }: ModelLayer): boolean {
  if (name === "stride" || name === "padding" || name === "dilation") return op === "conv2d";
  if (name === "reduce_range") return form === "dynamic";
  if (name === "relu") return form !== "accumulated";
  return name.startsWith("output") ? form === "requantized" : form !== "dynamic";
}

interface RunControlsProps {
  form: ModelForm;
  layer: ModelLayer;
  /** These have their fields elsewhere. */
  lacking: readonly Override[];
  notes: readonly string[] | undefined;
}

export function RunControls({ form, layer, lacking, notes }: RunControlsProps) {
  const overrides = OVERRIDES.filter(
    (name) => !lacking.includes(name) && (applies(name, layer) || !form.isDefault(name)),
  );
  const contents = layer.form === "dynamic" ? "real values" : "codes or real values";
  return (
    <div class="controls model-run-controls">
      <TensorField
        form={form}
        name="input"
        label={`Your input, as ${contents}`}
        rows={3}
        placeholder="Blank runs a random example"
      />
      <div class="pair">
        <ModelRuleField form={form} />
        <TextField form={form} name="seed" label="Seed of the example" placeholder="0" />
      </div>
      <SwitchField
        form={form}
        name="saturate_pairs"
        label="Saturate pairs, as x86 without VNNI does"
      />
      {notes?.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      <Fold title="Override the file" form={form} names={[...overrides, "unfused"]}>
        <div class="fields">
          {overrides.map((name) => (
            <OverrideField key={name} form={form} name={name} blank="the file’s" />
          ))}
          <UnfusedField form={form} />
        </div>
      </Fold>
    </div>
  );
}
