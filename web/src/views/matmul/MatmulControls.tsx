import { Fold } from "../../components/Essay";
import { SelectField, SwitchField, TextField } from "../../form/Fields";
import { RuleField, UnfusedField } from "../../form/SharedFields";
import { TensorField } from "../../form/TensorField";
import type { MatmulForm } from "./fields";

const OPERATIONS = [
  { value: "matmul", title: "A × B" },
  { value: "dynamic", title: "Dynamic Linear" },
  { value: "conv2d", title: "Conv2d" },
];

const INPUTS = [
  { value: "real", title: "reals" },
  { value: "codes", title: "codes" },
];

const BYTE_TYPES = ["uint8", "int8"];

export function MatmulControls({ form }: { form: MatmulForm }) {
  const { op, inputs } = form.values;
  const convolution = op === "conv2d";
  const dynamic = op === "dynamic";
  const asCodes = inputs === "codes";
  const givesSums =
    asCodes &&
    !convolution &&
    (["bias", "relu", "output_zero_point"] as const).every((name) => form.isDefault(name));
  const grids = (
    <div class="fields">
      {!dynamic && (
        <GridFields form={form} operand="a" title={convolution ? "Input" : "A"} asCodes={asCodes} />
      )}
      <GridFields form={form} operand="b" title={convolution ? "Weight" : "B"} asCodes={asCodes} />
    </div>
  );

  return (
    <div class="controls">
      <div class="fields">
        <SelectField form={form} name="op" label="Operation" options={OPERATIONS} />
        <SelectField
          form={form}
          name="inputs"
          label={dynamic ? "B is typed as" : "Typed as"}
          options={INPUTS}
        />
        <RuleField form={form} />
      </div>
      {/* The switch is far below, so it is repeated here while it is what the core refuses. */}
      {form.feedback.saturate_pairs?.problem && (
        <SwitchField form={form} name="saturate_pairs" label="Saturate pairs" />
      )}
      <div class="pair">
        <TensorField
          form={form}
          name="a"
          label={convolution ? "Input" : "Matrix A"}
          placeholder={convolution ? "[batch, channel, y, x]" : "M × K"}
        />
        <TensorField
          form={form}
          name="b"
          label={convolution ? "Weight" : "Matrix B"}
          placeholder={convolution ? "[filter, channel, y, x]" : "K × N"}
        />
      </div>
      {convolution && (
        <div class="fields four">
          <TextField form={form} name="stride" label="Stride" placeholder="1" />
          <TextField form={form} name="padding" label="Padding" placeholder="0" />
          <TextField form={form} name="dilation" label="Dilation" placeholder="1" />
          <TextField form={form} name="groups" label="Groups" placeholder="1" />
        </div>
      )}
      {asCodes && grids}
      <div class="fields">
        {!asCodes && form.isDefault("b_scale") && (
          <SwitchField
            form={form}
            name="per_column"
            label={`A scale for each ${convolution ? "filter" : "column of B"}`}
          />
        )}
      </div>
      {!asCodes && (
        <Fold
          title="Types, scales and zero points"
          form={form}
          names={["a_dtype", "a_scale", "a_zero_point", "b_dtype", "b_scale", "b_zero_point"]}
        >
          {grids}
        </Fold>
      )}
      <Fold
        title={dynamic ? "Bias and ReLU" : "Bias, ReLU and the output’s grid"}
        form={form}
        names={["bias", "relu", "output_dtype", "output_scale", "output_zero_point", "unfused"]}
      >
        <div class="fields">
          <div class="whole-row">
            <TextField
              form={form}
              name="bias"
              label="Bias"
              placeholder={`one real number for each ${convolution ? "filter" : "column"}`}
            />
          </div>
          {!dynamic && (
            <>
              <SelectField
                form={form}
                name="output_dtype"
                label="Output type"
                options={[{ value: "", title: "same" }, ...BYTE_TYPES]}
              />
              <TextField
                form={form}
                name="output_scale"
                label="Output scale"
                placeholder={givesSums ? "no rescaling" : "calibrated"}
              />
              <TextField
                form={form}
                name="output_zero_point"
                label="Output zero point"
                placeholder={form.isDefault("output_scale") && !asCodes ? "calibrated" : "0"}
              />
            </>
          )}
          <SwitchField form={form} name="relu" label="ReLU" />
          <UnfusedField form={form} />
        </div>
      </Fold>
    </div>
  );
}

function GridFields(props: {
  form: MatmulForm;
  operand: "a" | "b";
  title: string;
  asCodes: boolean;
}) {
  const { form, operand, title, asCodes } = props;
  const calibrated = !asCodes && form.isDefault(`${operand}_scale`);
  return (
    <>
      <SelectField
        form={form}
        name={`${operand}_dtype`}
        label={`${title} type`}
        options={BYTE_TYPES}
      />
      <TextField
        form={form}
        name={`${operand}_scale`}
        label={`${title} scale`}
        perGroup={operand === "b"}
        placeholder={calibrated ? "calibrated" : "1"}
      />
      <TextField
        form={form}
        name={`${operand}_zero_point`}
        label={`${title} zero point`}
        placeholder={calibrated ? "calibrated" : "0"}
      />
    </>
  );
}
