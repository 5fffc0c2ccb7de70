import { Fold } from "../../components/Essay";
import { roundStep, snap, widen } from "../../drawing/scales";
import { sequence } from "../../drawing/shape";
import { SelectField, TextField } from "../../form/Fields";
import { DTYPES, RangeFields, RuleField, UnfusedField } from "../../form/SharedFields";
import type { FormulaForm } from "./fields";
import type { Formula } from "./readFormula";

/** Two-digit scales from 0.01 to 9.5, about evenly spaced on a logarithmic axis. */
const SCALE_STOPS = [-3, -2, -1].flatMap((exponent) =>
  sequence(10, 90)
    .filter((digits) => digits % (digits < 20 ? 1 : digits < 50 ? 2 : 5) === 0)
    .map((digits) => Number(`${digits}e${exponent}`)),
);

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
              position={formula.zeroPoint}
              value={formula.zeroPoint}
              onMove={(zeroPoint) => form.set({ zero_point: String(zeroPoint) }, drag)}
            />
          )}
        </TextField>
        <SelectField form={form} name="dtype" label="Integer type" options={DTYPES} />
      </div>
      <Fold
        title="Framework, range and float zero point"
        form={form}
        names={["like", "unfused", "quant_min", "quant_max", "float_zero_point"]}
      >
        <div class="fields">
          <RuleField form={form} />
          <RangeFields form={form} />
          <UnfusedField form={form} />
        </div>
      </Fold>
    </div>
  );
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
