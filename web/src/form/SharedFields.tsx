/** The controls for the options of readOptions.ts. */

import type { DType } from "zeropoint";
import { useCore } from "../core";
import { SelectField, SwitchField, TextField } from "./Fields";
import type { rangeDefaults } from "./readOptions";
import type { Form } from "./useForm";

export const DTYPES: readonly DType[] = [
  "uint8",
  "int8",
  "uint4",
  "int4",
  "uint2",
  "int2",
  "uint16",
  "int16",
  "int32",
];

export function RuleField<Name extends string>({ form }: { form: Form<Name | "like"> }) {
  const options = useCore().rules.map(({ name, title }) => ({ value: name, title }));
  return <SelectField form={form} name="like" label="Compute like" options={options} />;
}

export function UnfusedField<Name extends string>({ form }: { form: Form<Name | "unfused"> }) {
  return <SwitchField form={form} name="unfused" label="A build without fused multiply-add" />;
}

export function RangeFields<Name extends string>(props: {
  form: Form<Name | keyof typeof rangeDefaults>;
}) {
  const { form } = props;
  return (
    <>
      <TextField form={form} name="quant_min" label="quant_min" placeholder="the type’s" />
      <TextField form={form} name="quant_max" label="quant_max" placeholder="the type’s" />
      <SwitchField
        form={form}
        name="float_zero_point"
        label="Float zero point, added before rounding"
      />
    </>
  );
}
