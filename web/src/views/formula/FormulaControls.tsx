import { Fold } from "../../components/Essay";
import { roundStep, snap, widen } from "../../drawing/scales";
import { SelectField, SwitchField, TextField } from "../../form/Fields";
import { DTYPES, RuleField, UnfusedField } from "../../form/SharedFields";
import type { FormulaForm } from "./fields";
import type { Formula } from "./readFormula";
import { SCALE_STOPS, zeroPointStep } from "./stops";

export function FormulaControls({ form, formula }: { form: FormulaForm; formula?: Formula }) {
  const drag = { continuous: true };
  const span = formula && widen(formula.reach, 0.15);
  const xStep = span ? roundStep((span.high - span.low) / 1000) : 1;
  return (
    <div class="controls">
      <div class="fields sliders">
        <TextField
          form={form}
          name="x"
          label={
            <>
              Real number <var>x</var>
            </>
          }
        >
          {formula && span && (
            <Slider
              label="Drag the number"
              kind="real"
              min={snap(span.low, xStep)}
              max={snap(span.high, xStep)}
              step={xStep}
              position={formula.x}
              value={formula.x}
              onMove={(x) => form.set({ x: String(x) }, drag)}
            />
          )}
        </TextField>
        <TextField
          form={form}
          name="scale"
          label={
            <>
              Scale <var>s</var>
            </>
          }
        >
          {formula && (
            <Slider
              label="Drag the step size"
              min={0}
              max={SCALE_STOPS.length - 1}
              position={SCALE_STOPS.findLastIndex((stop) => stop <= formula.scale)}
              value={formula.scale}
              onMove={(stop) => form.set({ scale: String(SCALE_STOPS[stop]) }, drag)}
            />
          )}
        </TextField>
        <TextField
          form={form}
          name="zero_point"
          label={
            <>
              Zero point <var>z</var>
            </>
          }
        >
          {formula && (
            <Slider
              label="Drag the offset"
              kind="integer"
              min={formula.options.clampMin}
              max={formula.options.clampMax}
              step={zeroPointStep(formula)}
              position={formula.zeroPoint}
              value={formula.zeroPoint}
              onMove={(zeroPoint) => form.set({ zero_point: String(zeroPoint) }, drag)}
            />
          )}
        </TextField>
        <SelectField form={form} name="dtype" label="Integer type" options={DTYPES} />
      </div>
      <div class="formula-options">
        <SwitchField form={form} name="fake" label="Fake quantization" />
        <FloatSwitch form={form} formula={formula} />
        <Fold
          title="Framework and range"
          form={form}
          names={["like", "unfused", "quant_min", "quant_max"]}
        >
          <div class="fields">
            <RuleField form={form} />
            <TextField form={form} name="quant_min" label="quant_min" placeholder="the type’s" />
            <TextField form={form} name="quant_max" label="quant_max" placeholder="the type’s" />
            <UnfusedField form={form} />
          </div>
        </Fold>
      </div>
    </div>
  );
}

/** A fraction makes z a float whatever the link says, so switching this off must round z too. */
function FloatSwitch({ form, formula }: { form: FormulaForm; formula?: Formula }) {
  const fractional = formula !== undefined && !Number.isInteger(formula.zeroPoint);
  const bound: FormulaForm = fractional
    ? {
        ...form,
        values: { ...form.values, float_zero_point: "1" },
        set: (patch) => form.set({ ...patch, zero_point: String(Math.round(formula.zeroPoint)) }),
      }
    : form;
  return <SwitchField form={bound} name="float_zero_point" label="Float zero point" />;
}

interface SliderProps {
  label: string;
  kind?: "real" | "integer";
  min: number;
  max: number;
  step?: number;
  position: number;
  /** What the position stands for. */
  value: number;
  onMove(position: number): void;
}

function Slider({ label, kind, min, max, step = 1, position, value, onMove }: SliderProps) {
  return (
    <input
      type="range"
      class={kind}
      aria-label={label}
      aria-valuetext={String(value)}
      min={min}
      max={max}
      step={step}
      value={position}
      onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
    />
  );
}
