/** One digit's codes on their way through the network. */

import type { QuantizedTensor } from "zeropoint";
import { useCore } from "../../core";
import { linearScale } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import { pixelsOf, SIDE } from "../../components/pad/digit";
import type { BeforeAndAfter, Digit, Recognition } from "./readFaults";

type Codes = BeforeAndAfter<QuantizedTensor>;

export function Flow({ recognition }: { recognition: Recognition }) {
  const stages = recognition.faulty.codes.map((faulty, order) => ({
    faulty,
    sound: recognition.sound.codes[order] ?? faulty,
  }));
  return (
    <>
      {stages.map((codes, order) =>
        order < stages.length - 1 ? (
          <CodeBlock key={order} title={order === 0 ? "Input" : `Layer ${order}`} {...codes} />
        ) : (
          <Scores key={order} title={`Layer ${order}`} recognition={recognition} {...codes} />
        ),
      )}
    </>
  );
}

function CodeBlock({ title, sound, faulty }: Codes & { title: string }) {
  const { codes, clampMax } = faulty;
  return (
    <figure class="flow-stage integer" style={{ "--lines": codes.length / SIDE }}>
      <figcaption>
        <strong>{title}</strong>
        <span>{codes.length} codes</span>
      </figcaption>
      <ol class="code-block" aria-label={`${title} codes`}>
        {Array.from(codes, (code, flat) => {
          const before = sound.codes[flat];
          return (
            <li
              key={flat}
              class={code !== before ? "struck" : code === 0 ? "muted" : undefined}
              style={{ "--shade": code / clampMax }}
              title={`[${flat}] = ${code}${code === before ? "" : `, ${before} without the flips`}`}
            >
              {code}
            </li>
          );
        })}
      </ol>
    </figure>
  );
}

function Scores(props: Codes & { title: string; recognition: Recognition }) {
  const { title, sound, faulty, recognition } = props;
  const zp = useCore();
  const { float } = recognition;
  const restored = zp.dequantize(faulty);
  const [low = 0, high = 0] = zp.dequantize([faulty.clampMin, faulty.clampMax], {
    scale: faulty.scale,
    zeroPoint: faulty.zeroPoint,
  });
  const place = linearScale(
    { low: Math.min(low, ...float.scores), high: Math.max(high, ...float.scores) },
    0,
    100,
  );
  const barTo = (value = 0) => ({
    left: `${place(Math.min(value, 0))}%`,
    width: `${Math.abs(place(value) - place(0))}%`,
  });

  return (
    <figure class="flow-stage integer scores">
      <figcaption>
        <strong>{title}</strong>
        <span>A score for each digit; the highest wins</span>
      </figcaption>
      <table aria-label="Scores">
        <thead>
          <tr>
            <th scope="col">digit</th>
            <td aria-hidden="true" />
            <th scope="col" class="real">
              float
            </th>
            <th scope="col" class="integer">
              code
            </th>
          </tr>
        </thead>
        <tbody>
          {Array.from(faulty.codes, (code, label) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td class="score-bars" aria-hidden="true" style={{ "--zero": `${place(0)}%` }}>
                <i class="real" style={barTo(float.scores[label])} />
                <i class="integer" style={barTo(restored[label])} />
              </td>
              <td class={label === float.prediction ? "real winner" : "real"}>
                {typeset(float.scores[label]?.toFixed(1) ?? "")}
              </td>
              <td
                class={[
                  "integer",
                  label === recognition.faulty.prediction ? "winner" : "",
                  code === sound.codes[label] ? "" : "struck",
                ].join(" ")}
                title={
                  code === sound.codes[label]
                    ? undefined
                    : `${sound.codes[label]} without the flips`
                }
              >
                {code}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </figure>
  );
}

function remarkOn({ float, sound, faulty }: Recognition, digit: Digit, bits: number): string {
  if (pixelsOf(digit.pixels).every((pixel) => pixel === 0))
    return "The pad is empty, so this is only the bias.";
  const scores = Array.from(faulty.codes.at(-1)?.codes ?? []);
  const tied = scores.filter((code) => code === scores[faulty.prediction]).length;
  const tie = tied > 1 ? " The top scores tie, so the first wins." : "";
  if (faulty.prediction !== sound.prediction) {
    return `The flips changed the outlined codes, and the answer from ${sound.prediction}.${tie}`;
  }
  if (faulty.prediction !== float.prediction) {
    return `Rounding to ${bits} bits changed the answer.${tie}`;
  }
  if (digit.label !== undefined && digit.label !== float.prediction) {
    return `Both are wrong: the writer meant ${digit.label}.${tie}`;
  }
  return `${digit.label === undefined ? "They agree." : "Both are right."}${tie}`;
}

export function Predictions(props: { recognition: Recognition; digit: Digit; bits: number }) {
  const { float, faulty } = props.recognition;
  const agree = float.prediction === faulty.prediction;
  return (
    <div class="predictions">
      <p class="real">
        <span>Floats read</span>
        <output aria-label="float prediction">{float.prediction}</output>
      </p>
      <p class={agree ? "integer" : "error"}>
        <span>Integers read</span>
        <output aria-label="integer prediction">{faulty.prediction}</output>
      </p>
      <p class={agree ? "remark muted" : "remark error"}>
        {remarkOn(props.recognition, props.digit, props.bits)}
      </p>
    </div>
  );
}
