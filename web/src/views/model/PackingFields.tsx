import { Fold } from "../../components/Essay";
import { SelectField, SwitchField, TextField } from "../../form/Fields";
import { type ModelForm, PACKING_FIELDS } from "./fields";

const GPTQ_VERSIONS = [
  { value: "", title: "As the notes say" },
  { value: "1", title: "1: zero points less one" },
  { value: "2", title: "2: zero points as they are" },
];

export function PackingFields({ form }: { form: ModelForm }) {
  return (
    <Fold title="Say what this checkpoint does not record" form={form} names={PACKING_FIELDS}>
      <div class="fields four">
        <SelectField form={form} name="gptq_version" label="GPTQ version" options={GPTQ_VERSIONS} />
        <TextField form={form} name="block_size" label="Length of a group" />
        <TextField form={form} name="quant_min" label="Least code in training" />
        <TextField form={form} name="quant_max" label="Greatest code in training" />
        <SwitchField
          form={form}
          name="gptq_wraps"
          label="In version 1, all ones is a zero point of 0"
        />
      </div>
    </Fold>
  );
}
