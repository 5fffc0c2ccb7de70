/** The races as a chart, a sentence and a table. */

import { countOf } from "../../drawing/text";
import type { Race, Timing } from "./race";

const KERNEL_TITLES: Partial<Record<string, string>> = {
  scalar: "Scalar",
  simd128: "SIMD128",
  "relaxed-simd": "Relaxed SIMD",
};

/** A slowest round that takes this many times the fastest was disturbed. */
const NOISY_SPREAD = 2;

const titleOf = ({ kernel }: Timing) => KERNEL_TITLES[kernel] ?? kernel;

/** How many calls fit into the time of one scalar call. */
const speedOf = (race: Race, ms: number) => (race.timings[0]?.medianMs ?? NaN) / ms;

const formatSpeed = (speed: number) => `${speed.toFixed(speed < 9.95 ? 1 : 0)}×`;

function formatTime(ms: number): string {
  const [amount, unit] = ms < 0.9995 ? [ms * 1000, "µs"] : [ms, "ms"];
  return `${Number(amount.toPrecision(3))}\u00a0${unit}`;
}

export function RaceChart({ races }: { races: readonly Race[] }) {
  const longest = Math.max(
    ...races.flatMap((race) => race.timings.map(({ leastMs }) => speedOf(race, leastMs))),
  );
  return (
    <figure class="race-chart">
      <figcaption>
        <strong>Times as fast as scalar</strong> A bar is the median round; the line under it runs
        from the slowest to the fastest.
      </figcaption>
      {races.map((race) => {
        const share = (ms: number) => speedOf(race, ms) / longest;
        return (
          <div key={race.title} class="race" role="group" aria-label={race.title}>
            <p>
              <b>{race.title}</b> <span class="note">· {race.detail}</span>
            </p>
            <dl>
              {race.timings.map((timing) => (
                <div key={timing.kernel} data-kernel={timing.kernel}>
                  <dt>{titleOf(timing)}</dt>
                  <dd class="race-speed">{formatSpeed(speedOf(race, timing.medianMs))}</dd>
                  <dd
                    class="race-track"
                    aria-hidden="true"
                    style={{
                      "--median": share(timing.medianMs),
                      "--slowest": share(timing.mostMs),
                      "--fastest": share(timing.leastMs),
                    }}
                  >
                    <i class="race-bar" />
                    <i class="race-whisker" />
                  </dd>
                </div>
              ))}
            </dl>
          </div>
        );
      })}
    </figure>
  );
}

export function Verdict({ races }: { races: readonly Race[] }) {
  const wrong = races.flatMap((race) =>
    race.timings
      .filter(({ differingBytes }) => differingBytes > 0)
      .map(
        (timing) =>
          `${race.title} on ${titleOf(timing)} differs from scalar in ${countOf(timing.differingBytes, "byte")}.`,
      ),
  );
  if (wrong.length > 0) {
    return (
      <p class="race-verdict problem" role="alert">
        The results are not equal, which is a bug in zeropoint or in this browser. {wrong.join(" ")}
      </p>
    );
  }
  const bytes = races.reduce((sum, { outputBytes }) => sum + outputBytes, 0);
  const timings = races.flatMap((race) => race.timings);
  const noisy = timings.filter(({ leastMs, mostMs }) => mostMs > leastMs * NOISY_SPREAD);
  return (
    <p class="race-verdict" role="status">
      <b>✓ The results are equal.</b> Every kernel gave the same {bytes.toLocaleString("en")} bytes.
      {noisy.length > timings.length / 3 && (
        <span class="note"> The times vary a lot, so this computer is probably busy.</span>
      )}
    </p>
  );
}

export function RaceTable({ races }: { races: readonly Race[] }) {
  return (
    <table class="race-table" aria-label="The time of one call">
      <thead>
        <tr>
          <th scope="col">Work</th>
          {races[0]?.timings.map((timing) => (
            <th key={timing.kernel} scope="col">
              {titleOf(timing)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {races.map((race) => (
          <tr key={race.title}>
            <th scope="row">{race.title}</th>
            {race.timings.map(({ kernel, medianMs }) => (
              <td key={kernel}>{formatTime(medianMs)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
