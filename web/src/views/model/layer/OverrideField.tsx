import { SelectField, TextField } from "../../../form/Fields";
import type { ModelForm, Override } from "../fields";

const LABELS: Record<Override, string> = {
  input_dtype: "Input type",
  input_scale: "Input scale",
  input_zero_point: "Input zero point",
  output_scale: "Output scale",
  output_zero_point: "Output zero point",
  stride: "Stride",
  padding: "Padding",
  dilation: "Dilation",
  relu: "Fused ReLU",
  reduce_range: "reduce_range",
};

const ON_OR_OFF = [
  { value: "1", title: "on" },
  { value: "0", title: "off" },
];

const CHOICES: Partial<Record<Override, readonly (string | { value: string; title: string })[]>> = {
  input_dtype: ["uint8", "int8"],
  relu: ON_OR_OFF,
  reduce_range: ON_OR_OFF,
};

/** One parameter that the user gives. `blank` says what holds while they do not. */
export function OverrideField(props: { form: ModelForm; name: Override; blank: string }) {
  const { form, name, blank } = props;
  const choices = CHOICES[name];
  return choices ? (
    <SelectField
      form={form}
      name={name}
      label={LABELS[name]}
      options={[{ value: "", title: blank }, ...choices]}
    />
  ) : (
    <TextField form={form} name={name} label={LABELS[name]} placeholder={blank} />
  );
}
