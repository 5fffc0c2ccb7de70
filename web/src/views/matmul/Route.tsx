import type { Step } from "zeropoint";
import { typeset, typesetProse } from "../../drawing/text";
import { firstDigits } from "./firstDigits";

/** The steps that end a stretch of the way, and what that stretch does. */
const STATIONS: Partial<Record<string, string>> = {
  products: "Multiply and add",
  saturation: "Saturate pairs",
  accumulator: "Take out zero points",
  real: "Scale to a real",
  bias: "Add the bias",
  rescale: "Rescale",
  relu: "ReLU",
  clamp: "Round, add z, clamp",
  dequantize: "Read back",
};

interface RouteProps {
  steps: readonly Step[];
  /** On the way to a code, a ReLU is part of the clamp. */
  relu: boolean;
  active: number | null;
  onSelect(position: number | null): void;
}

/** One output's steps at a glance. The stretch that holds the active step is lit. */
export function Route({ steps, relu, active, onSelect }: RouteProps) {
  const stations = steps.flatMap((step, position) =>
    STATIONS[step.id] ? [{ step, position }] : [],
  );
  const current = steps[active ?? -1];
  const started = active !== null && active >= (stations[0]?.position ?? 0);
  const lit = started ? stations.find(({ position }) => position >= active) : undefined;
  return (
    <>
      <ol class="route" aria-label="The way to the output" data-part="route">
        {stations.map((station) => {
          const { id, result } = station.step;
          const whole = result.precision === "integer";
          return (
            <li key={id}>
              <button
                type="button"
                class={whole ? "integer" : "real"}
                aria-pressed={station === lit}
                onClick={() => onSelect(station.position === active ? null : station.position)}
              >
                <small>
                  {STATIONS[id]}
                  {relu && id === "clamp" && ", ReLU"}
                </small>{" "}
                <b>{typeset(firstDigits(result.text))}</b>
              </button>
            </li>
          );
        })}
      </ol>
      {current && (
        <p class="route-sentence">
          <strong>{current.title}.</strong> {typesetProse(`${current.explanation} ${current.note}`)}
        </p>
      )}
    </>
  );
}
