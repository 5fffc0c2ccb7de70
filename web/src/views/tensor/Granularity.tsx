import { useMemo } from "preact/hooks";
import { HeatMap } from "../../components/HeatMap";
import { linearScale } from "../../drawing/scales";
import { shadeByMagnitude } from "../../drawing/shading";
import { countOf, typeset } from "../../drawing/text";
import { ErrorCaption, type Selection } from "./LinkedMaps";
import type { Side } from "./readComparison";

/** One scale for the tensor beside one for each channel: the codes in use, and the error. */
export function Granularity({ sides, ...selection }: { sides: Side[] } & Selection) {
  const greatest = Math.max(...sides.map(({ statistics }) => statistics.maxAbs));
  const shading = useMemo(() => shadeByMagnitude(greatest), [greatest]);
  const errors = sides.map(({ statistics }) => statistics.rms);
  const verdictOn = ({ statistics: { rms } }: Side) =>
    errors.every((other) => other === rms)
      ? "The same error"
      : rms === Math.min(...errors)
        ? "Less error"
        : "More error";
  return (
    <div class="pair">
      {sides.map((side) => (
        <div key={side.label} class="card side">
          <h3>{side.label}</h3>
          <p class="note">{verdictOn(side)}</p>
          <ChannelSpans side={side} />
          <HeatMap
            {...selection}
            {...side.errors}
            kind="error"
            label={side.label}
            title="Error"
            caption={<ErrorCaption statistics={side.statistics} />}
            shading={shading}
          />
        </div>
      ))}
    </div>
  );
}

/** How much of the range of codes each channel gets to use. */
function ChannelSpans({ side }: { side: Side }) {
  const { label, clampMin, clampMax, channels, channelCount } = side;
  const toPercent = linearScale({ low: clampMin, high: clampMax }, 0, 100);
  return (
    <figure class="channel-spans integer">
      <figcaption>
        <strong>Codes spanned</strong>{" "}
        <span>
          by{" "}
          {channels.length < channelCount
            ? `${channels.length} of ${channelCount} channels`
            : "each channel"}
          , from {typeset(String(clampMin))} to {clampMax}
        </span>
      </figcaption>
      <ol aria-label={`Codes spanned: ${label}`}>
        {channels.map(({ lowest, highest, someCodes }, channel) => (
          <li key={channel}>
            <span class="muted">{channel}</span>
            <span class="channel-track" aria-hidden="true">
              <span
                style={{ left: `${toPercent(lowest)}%`, right: `${100 - toPercent(highest)}%` }}
              />
              {someCodes.map((code, dot) => (
                <i key={dot} style={{ left: `${toPercent(code)}%` }} />
              ))}
            </span>
            <b>{countOf(highest - lowest + 1, "code")}</b>
          </li>
        ))}
      </ol>
    </figure>
  );
}
