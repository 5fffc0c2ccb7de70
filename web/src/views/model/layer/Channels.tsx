import { useEffect } from "preact/hooks";
import type { ModelLayer } from "zeropoint/models";
import { Pager, usePage } from "../../../components/Pager";
import { Value } from "../../../components/Value";
import { indexOf, sequence, sizeOf } from "../../../drawing/shape";
import { kindOf, type Stored } from "../grid/useStored";
import { Problem } from "../Problem";
import { useAnswer, useSession } from "../session";
import { outputAxisOfWeights } from "./anatomy";
import { Parameter } from "./Parameters";

const CHANNELS_PER_PAGE = 8;

/** The weight scale, zero point and bias of each output channel. */
export function Channels({ layer, stored }: { layer: ModelLayer; stored: Stored }) {
  const { state, tensorNamed } = useSession();
  const { tensor, summary, selected } = stored;
  const bias = tensorNamed(layer.bias);
  const axis = outputAxisOfWeights(layer);
  const perChannel = tensor.scales > 1 && summary?.blockSize === 0;
  const total = Math.max(perChannel ? tensor.scales : 0, bias ? sizeOf(bias.shape) : 0);
  const page = usePage(total, CHANNELS_PER_PAGE);
  const chosen = indexOf(tensor.shape, selected)[axis] ?? 0;
  useEffect(() => page.show(chosen), [chosen]);

  const { value: rows, problem } = useAnswer(
    (worker, state) => worker.channels(state, tensor.name, layer.bias, page.first, page.size),
    [page.first, state.edits],
  );
  if (problem) return <Problem>{problem}</Problem>;
  if (!rows || summary === undefined) return null;
  if (total === 0) return <p class="note">This layer has no bias, and no scale per channel.</p>;

  const shared = tensor.scales === 1 ? summary : null;
  const hasScales = perChannel || shared !== null;
  const isCodes = bias && kindOf(bias) === "integer";
  const count = Math.max(perChannel ? rows.scales.length : 0, rows.biases.length);
  return (
    <div class="model-channels">
      <table class="model-table">
        <caption class="eyebrow">By output channel</caption>
        <thead>
          <tr>
            <th scope="col">channel</th>
            {hasScales && <th scope="col">weight scale</th>}
            {perChannel && <td class="model-bars" />}
            {hasScales && <th scope="col">zero point</th>}
            {bias && <th scope="col">{isCodes ? `bias, as ${bias.dtype}` : "bias"}</th>}
          </tr>
        </thead>
        <tbody>
          {sequence(0, count).map((row) => {
            const scale = rows.scales[row] ?? shared?.scale[0] ?? NaN;
            const zeroPoint = rows.zeroPoints[row] ?? shared?.zeroPoint[0] ?? NaN;
            const channel = rows.first + row;
            const offset = rows.biases[row];
            return (
              <tr key={channel} class={channel === chosen ? "chosen" : undefined}>
                <th scope="row">{channel}</th>
                {hasScales && (
                  <td>
                    <Parameter value={scale} />
                  </td>
                )}
                {perChannel && (
                  <td class="model-bars real">
                    <span style={{ width: `${(100 * scale) / (summary?.scale[1] ?? scale)}%` }} />
                  </td>
                )}
                {hasScales && (
                  <td>
                    <Parameter value={zeroPoint} />
                  </td>
                )}
                {bias && (
                  <td>
                    {offset !== undefined && (
                      <Value
                        value={offset}
                        precision={isCodes ? "integer" : "float32"}
                        kind={kindOf(bias)}
                      />
                    )}
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
      <Pager page={page} noun="channels" />
    </div>
  );
}
