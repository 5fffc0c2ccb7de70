import type { ComponentChildren } from "preact";
import type { ParamsOptions } from "zeropoint";
import { Value } from "../../components/Value";
import { attempt, useCore } from "../../core";
import { clamp } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import { findStep, type Formula } from "./readFormula";

/** What real and fake quantization each keep of the same number. */
export function FakeQuantization({ formula }: { formula: Formula }) {
  const zp = useCore();
  const { x, options } = formula;
  const stored = zp.quantize(x, options).codes[0] ?? 0;
  const faked = zp.explainQuantize(x, { ...options, fake: true });
  const start = <Stop kind="real" value={x} caption="float32" />;
  return (
    <ul class="routes" aria-label="Real and fake quantization">
      <Route title="Quantize" verdict="The integer is kept, with its scale and zero point.">
        {start}
        <Stop kind="integer" value={stored} caption={options.dtype} kept />
      </Route>
      <Route title="Fake quantize" verdict="A plain float is kept, with no scale attached.">
        {start}
        <Stop kind="integer" value={findStep(faked, "clamp").result.value} caption="dropped" />
        <Stop
          kind="real"
          value={findStep(faked, "dequantize").result.value}
          caption="float32"
          kept
        />
      </Route>
    </ul>
  );
}

/** What becomes of real zero under a whole zero point, and under a float one near it. */
export function FloatZeroPoint({ formula: { options, zeroPoint } }: { formula: Formula }) {
  const whole = clamp(Math.round(zeroPoint), options.clampMin, options.clampMax);
  const between = whole + (whole < options.clampMax ? 0.25 : -0.25);
  return (
    <ul class="routes" aria-label="Whole and float zero points">
      <RouteOfZero options={{ ...options, floatZeroPoint: false }} zeroPoint={whole} />
      <RouteOfZero
        options={{ ...options, floatZeroPoint: true }}
        zeroPoint={zeroPoint === whole ? between : zeroPoint}
      />
    </ul>
  );
}

function RouteOfZero({ options, zeroPoint }: { options: ParamsOptions; zeroPoint: number }) {
  const zp = useCore();
  const steps = attempt(() => zp.explainQuantize(0, { ...options, zeroPoint, like: "pytorch" }));
  const title = (
    <>
      {options.floatZeroPoint ? "Float" : "Whole"} <var>z</var> = {typeset(String(zeroPoint))}
    </>
  );
  if (!steps.ok) return <Route title={title} verdict={steps.message} />;
  const back = findStep(steps.value, "dequantize").result.value;
  const verdict =
    back === 0 ? "Zero comes back exactly." : "Zero has no code, so it comes back wrong.";
  return (
    <Route title={title} verdict={verdict}>
      <Stop kind="real" value={0} caption="real zero" />
      <Stop kind="integer" value={findStep(steps.value, "clamp").result.value} caption="code" />
      <Stop kind={back === 0 ? "real" : "error"} value={back} caption="read back" kept />
    </Route>
  );
}

function Route(props: { title: ComponentChildren; verdict: string; children?: ComponentChildren }) {
  return (
    <li>
      <p>
        <strong>{props.title}</strong> <span class="muted">{props.verdict}</span>
      </p>
      <div class="route-stops">{props.children}</div>
    </li>
  );
}

interface StopProps {
  kind: "real" | "integer" | "error";
  value: number;
  caption: string;
  /** Whether the route ends here. */
  kept?: boolean;
}

function Stop({ kind, value, caption, kept }: StopProps) {
  return (
    <span class={`route-stop ${kind} ${kept ? "kept" : ""}`}>
      <Value value={value} precision={kind === "integer" ? "integer" : "float32"} />
      <small>{caption}</small>
    </span>
  );
}
