import type { NumberFormat } from "zeropoint/formats";
import { SelectField } from "../../form/Fields";
import type { FormatsForm } from "./fields";

/** Chooses among a format's rules. A blank link means the first. */
export function RuleField(props: {
  form: FormatsForm;
  name: "cast" | "like";
  format: NumberFormat | undefined;
}) {
  const { form, name, format } = props;
  const options = (format?.rules ?? []).map((rule, order) => ({
    value: order === 0 && form.values[name] !== rule.name ? "" : rule.name,
    title: rule.title,
  }));
  return <SelectField form={form} name={name} label="Like" options={options} />;
}
