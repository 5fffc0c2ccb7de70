import { Fold } from "../../components/Essay";
import { SelectField, SwitchField, TextField } from "../../form/Fields";
import { DTYPES, RangeFields, RuleField, UnfusedField } from "../../form/SharedFields";
import { TensorField } from "../../form/TensorField";
import type { TensorForm } from "./fields";

const METHODS = [
  { value: "min-max", title: "Min–max" },
  { value: "moving-average", title: "Moving average" },
  { value: "percentile", title: "Percentile" },
  { value: "histogram", title: "Histogram search" },
  { value: "dynamic", title: "Dynamic" },
];

export function TensorControls({ form }: { form: TensorForm }) {
  const given = form.values.scale.trim() !== "";
  const method = given ? undefined : form.values.method;
  return (
    <div class="controls">
      <TensorField
        form={form}
        name="data"
        label="Your tensor"
        rows={6}
        placeholder="Rows of numbers, a nested list, or a .npy or .csv file"
      />
      <div class="fields">
        <SelectField form={form} name="dtype" label="Integer type" options={DTYPES} />
        <TextField
          form={form}
          name="scale"
          label={
            <>
              Scale <var>s</var>
            </>
          }
          placeholder="calibrated"
          perGroup={!form.isDefault("axis") || !form.isDefault("block_size")}
        />
        <TextField
          form={form}
          name="zero_point"
          label={
            <>
              Zero point <var>z</var>
            </>
          }
          placeholder={given ? "0" : "calibrated"}
        />
        <SelectField
          form={form}
          name="method"
          label="Calibration"
          options={METHODS}
          disabled={given}
        />
        <TextField form={form} name="axis" label="Channel axis" placeholder="per tensor" />
        <TextField form={form} name="block_size" label="Block size" placeholder="no blocks" />
        {method === "percentile" && (
          <TextField form={form} name="percentile" label="Upper percentile" placeholder="99.99" />
        )}
        {method === "moving-average" && (
          <>
            <TextField
              form={form}
              name="averaging_constant"
              label="Averaging constant"
              placeholder="0.01"
            />
            <SwitchField
              form={form}
              name="batches"
              label="Each slice of the first axis is a batch"
            />
          </>
        )}
        {!given && <SwitchField form={form} name="symmetric" label="Symmetric about zero" />}
      </div>
      <Fold
        title="Framework, range and float zero point"
        form={form}
        names={["like", "unfused", "quant_min", "quant_max", "float_zero_point", "reduce_range"]}
      >
        <div class="fields">
          <RuleField form={form} />
          <RangeFields form={form} />
          <SwitchField
            form={form}
            name="reduce_range"
            label="reduce_range: calibrate to half the codes"
          />
          <UnfusedField form={form} />
        </div>
      </Fold>
    </div>
  );
}
