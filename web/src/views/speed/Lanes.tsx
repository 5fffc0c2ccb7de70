/** Why lanes are faster: the same values quantized one at a time, and four at a time. */

import { useId, useMemo, useState } from "preact/hooks";
import { useCore } from "../../core";
import { sequence } from "../../drawing/shape";
import { countOf, typeset } from "../../drawing/text";

const VALUES = [
  0.3, -1.2, 2.5, 0.8, -0.4, 1.9, 0.1, -2.2, 1.4, 0.6, -0.9, 3.1, -1.7, 0.2, 2.8, -0.5,
];
const SCALE = 0.1;
const REGISTER_BITS = 128;
const FLOAT_LANES = REGISTER_BITS / 32;

const REGISTERS = [
  { bits: 32, kind: "real", name: "floats" },
  { bits: 16, kind: "integer", name: "widened codes" },
  { bits: 8, kind: "integer", name: "codes" },
];

function Worklist(props: { title: string; lanes: number; steps: number; codes: number[] }) {
  const { title, lanes, steps, codes } = props;
  const zp = useCore();
  const done = Math.min(steps * lanes, VALUES.length);
  const needed = VALUES.length / lanes;
  return (
    <figure class="worklist">
      <figcaption>
        <strong>{title}</strong>
        <span>
          {steps >= needed ? `Done in ${needed} steps` : `${done} of ${VALUES.length} done`}
        </span>
      </figcaption>
      <ol aria-label={`${title} values`}>
        {VALUES.map((value, flat) => (
          <li
            key={flat}
            class={[
              flat < done ? "integer" : "real",
              Math.floor(flat / lanes) === steps - 1 ? "in-hand" : "",
            ].join(" ")}
          >
            {typeset(flat < done ? String(codes[flat]) : zp.formatNumber(value))}
          </li>
        ))}
      </ol>
    </figure>
  );
}

export function Lanes() {
  const zp = useCore();
  const id = useId();
  const [steps, setSteps] = useState(3);
  const codes = useMemo(
    () => Array.from(zp.quantize(VALUES, { scale: SCALE, dtype: "int8" }).codes),
    [],
  );
  return (
    <>
      <div class="worklists">
        <Worklist title="Scalar" lanes={1} steps={steps} codes={codes} />
        <Worklist title="SIMD128" lanes={FLOAT_LANES} steps={steps} codes={codes} />
        <div class="field">
          <label for={id}>
            After {countOf(steps, "step")} of quantizing with <var>s</var> = {SCALE}
          </label>
          <input
            id={id}
            type="range"
            name="steps"
            min={0}
            max={VALUES.length}
            value={steps}
            onInput={(event) => setSteps(event.currentTarget.valueAsNumber)}
          />
        </div>
      </div>
      <figure class="registers">
        <figcaption>
          <strong>One register of {REGISTER_BITS} bits</strong> Smaller numbers get more lanes,
          which is one reason to quantize.
        </figcaption>
        {REGISTERS.map(({ bits, kind, name }) => (
          <p key={bits} class={kind}>
            <span>
              {REGISTER_BITS / bits} {name} of {bits} bits
            </span>
            <span class="register" aria-hidden="true">
              {sequence(0, REGISTER_BITS / bits).map((lane) => (
                <i key={lane} />
              ))}
            </span>
          </p>
        ))}
      </figure>
    </>
  );
}
