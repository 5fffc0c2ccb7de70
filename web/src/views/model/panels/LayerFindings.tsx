import type { LayerAudit } from "zeropoint/models";
import { Pager, usePage } from "../../../components/Pager";
import { countOf } from "../../../drawing/text";
import { Name } from "../Name";

const LAYERS_PER_PAGE = 12;
const MOST_CHANNELS_NAMED = 6;

function describeChannels(channels: readonly number[]): string {
  const named = channels.slice(0, MOST_CHANNELS_NAMED).join(", ");
  if (channels.length > MOST_CHANNELS_NAMED) {
    return `${countOf(channels.length, "channel")} (${named}, …)`;
  }
  return `${channels.length === 1 ? "channel" : "channels"} ${named}`;
}

function Remarks({ layer }: { layer: LayerAudit }) {
  const { sumOverflows, biasOverflows, narrowChannels, greatestSum } = layer;
  return (
    <p class="note">
      {sumOverflows.length > 0 ? (
        <b class="error">The sum can overflow int32 in {describeChannels(sumOverflows)}. </b>
      ) : (
        `Sums stay within ±${greatestSum}. `
      )}
      {biasOverflows === null ? (
        "Whether the bias fits int32 depends on the input scale, which is unknown. "
      ) : biasOverflows.length > 0 ? (
        <b class="error">The bias can overflow int32 in {describeChannels(biasOverflows)}. </b>
      ) : (
        "No bias overflows. "
      )}
      {layer.assumesInputScale && "That takes the file’s least activation scale for the input’s. "}
      {narrowChannels.length > 0 && <b>Narrow: {describeChannels(narrowChannels)}.</b>}
    </p>
  );
}

/** The audit of each layer: its share of unsafe pairs, and what else stands out. */
export function LayerFindings(props: { layers: LayerAudit[]; onSelect(layer: string): void }) {
  const { layers, onSelect } = props;
  const page = usePage(layers.length, LAYERS_PER_PAGE);
  return (
    <div>
      <ol class="model-findings" aria-label="Findings by layer">
        {layers.slice(page.first, page.end).map((layer) => {
          const { name, pairs, unsafePairs, unsafePairsOnednn } = layer;
          return (
            <li key={name}>
              <button type="button" class="model-link" onClick={() => onSelect(name)}>
                <Name>{name}</Name>
              </button>
              <span class="model-share" aria-hidden="true">
                {unsafePairs > 0 && <span style={{ width: `${(100 * unsafePairs) / pairs}%` }} />}
              </span>
              <span class="model-pairs">
                <b class={unsafePairs > 0 ? "error" : undefined}>{unsafePairs}</b> of{" "}
                {countOf(pairs, "pair")} unsafe
                {unsafePairsOnednn !== unsafePairs && (
                  <small class="muted"> ({unsafePairsOnednn} in oneDNN)</small>
                )}
              </span>
              <Remarks layer={layer} />
            </li>
          );
        })}
      </ol>
      <Pager page={page} noun="layers" />
    </div>
  );
}
