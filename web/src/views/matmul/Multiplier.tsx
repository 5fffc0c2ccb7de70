import { MathText } from "../../components/MathText";
import { Value } from "../../components/Value";
import { titleOfRule, useCore } from "../../core";
import { typeset } from "../../drawing/text";
import { firstDigits } from "./firstDigits";
import { type Rescaling, requireStep } from "./traceRescaling";

const MULTIPLIER_BITS = 31;

/** The ratio of the scales as an integer and a shift, and the code that each way of rescaling gives. */
export function Multiplier({ rescaling }: { rescaling: Rescaling }) {
  const zp = useCore();
  const { steps, ways } = rescaling;
  const ratio = requireStep(steps, "multiplier");
  const shift = requireStep(steps, "exponent").result.value;
  const fixed = requireStep(steps, "fixed_point").result;
  const zeros = Math.max(-shift, 0);
  const digits = fixed.value.toString(2).padStart(MULTIPLIER_BITS, "0");
  const agree = new Set(ways.map(({ code }) => code)).size === 1;

  return (
    <div class="card multiplier">
      <p class="multiplier-line">
        <MathText text={`m = ${ratio.formula} =`} /> <Value {...ratio.result} kind="real" />
      </p>
      <div
        class="binary"
        role="group"
        aria-label="The multiplier in binary"
        style={{ "--bits": zeros + MULTIPLIER_BITS + 2 }}
      >
        {shift <= 0 && (
          <div class="binary-part" style={{ flexGrow: zeros + 2 }}>
            <Bits digits={`0.${"0".repeat(zeros)}`} />
            <p>
              shift <b>{typeset(String(shift))}</b>
            </p>
          </div>
        )}
        <div class="binary-part integer" style={{ flexGrow: MULTIPLIER_BITS }}>
          <Bits digits={shift > 0 ? `${digits.slice(0, shift)}.${digits.slice(shift)}` : digits} />
          <p>
            multiplier <b>{fixed.text}</b>
            {shift > 0 && (
              <>
                , shift <b>{shift}</b>
              </>
            )}
          </p>
        </div>
      </div>
      <p class="multiplier-line">
        <MathText text={`m ≈ ${fixed.text} / 2^${MULTIPLIER_BITS} × 2^${shift}`} />
      </p>

      <table class="ways" aria-label="Ways to rescale">
        <thead>
          <tr>
            <th scope="col">The same sum, rescaled by</th>
            <th scope="col">Before the last rounding</th>
            <th scope="col">Code</th>
          </tr>
        </thead>
        <tbody>
          {ways.map(({ like, title, scaled, code }) => (
            <tr key={like}>
              <th scope="row">
                {title} <small>{titleOfRule(zp, like)}</small>
              </th>
              <td>
                <Value {...scaled} text={firstDigits(scaled.text)} kind="real" />
              </td>
              <td class="integer">{typeset(String(code))}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class={agree ? "note" : "step-event"}>
        {agree ? (
          "All three agree here. They can part when the value lands near a half."
        ) : (
          <>
            <strong>They differ.</strong> Each rounds in its own places, and this sum lands where
            that matters.
          </>
        )}
      </p>
    </div>
  );
}

function Bits({ digits }: { digits: string }) {
  return (
    <div class="binary-digits" role="img" aria-label={digits}>
      {Array.from(digits, (digit, position) => (
        <span key={position} data-digit={digit}>
          {digit}
        </span>
      ))}
    </div>
  );
}
