import { useMemo } from "preact/hooks";
import type { Tensor } from "zeropoint";
import { useCore } from "../../../core";
import { clamp } from "../../../drawing/scales";
import { shadeByValue } from "../../../drawing/shading";
import { flatIndex, indexOf, sequence } from "../../../drawing/shape";
import { Grid, type GridProps } from "./Grid";
import { Picture } from "./Picture";
import { planeSheet, thumbnailOf, wholeSheet } from "./sheet";
import { OVERVIEW } from "./useStored";

const CHANNELS_PER_PAGE = 16;
const PLANE_PIXELS = 32;

type Passed = "label" | "kind" | "digits" | "selected" | "isLit" | "markOf" | "onSelect";

interface ActivationGridProps extends Pick<GridProps, Passed> {
  tensor: Tensor;
  /** Set for images, which are drawn a channel at a time. */
  channelAxis: number | undefined;
}

/** A layer's input or output. */
export function ActivationGrid({ tensor, channelAxis, ...passed }: ActivationGridProps) {
  const zp = useCore();
  const { shape, values } = tensor;
  const shading = useMemo(() => shadeByValue(zp, values), [values]);
  const valueAt = (flat: number) => values[flat];
  const grid = { ...passed, shape, shading, valueAt };

  const index = indexOf(shape, passed.selected);
  const channels = channelAxis === undefined ? 0 : (shape[channelAxis] ?? 0);
  const channel = index[channelAxis ?? 0] ?? 0;
  const first = channels > 0 ? channel - (channel % CHANNELS_PER_PAGE) : 0;
  const shown = sequence(first, Math.min(channels - first, CHANNELS_PER_PAGE));
  const planeOf = (one: number) => planeSheet(shape, channelAxis === 3, index[0] ?? 0, one);
  const thumbnails = useMemo(
    () =>
      channels > 0
        ? shown.map((one) => thumbnailOf(planeOf(one), valueAt, PLANE_PIXELS, PLANE_PIXELS))
        : [thumbnailOf(wholeSheet(shape), valueAt, OVERVIEW.rows, OVERVIEW.columns)],
    [values, channels > 0 && index[0], first],
  );

  if (values.length === 0) return <p class="model-vacancy">No values</p>;
  if (channelAxis === undefined) {
    return <Grid {...grid} sheet={wholeSheet(shape)} overview={thumbnails[0]} />;
  }

  const turnTo = (one: number) =>
    passed.onSelect(flatIndex(shape, index.with(channelAxis, clamp(one, 0, channels - 1))));
  const turner = (name: string, sign: string, to: number) =>
    channels > CHANNELS_PER_PAGE && (
      <button
        type="button"
        class="model-turner"
        aria-label={`${name} channels of the ${passed.label.toLowerCase()}`}
        disabled={to < 0 || to >= channels}
        onClick={() => turnTo(to)}
      >
        {sign}
      </button>
    );
  return (
    <Grid {...grid} sheet={planeOf(channel)} overview={undefined}>
      <div class="model-planes" role="group" aria-label={`${passed.label}, by channel`}>
        {turner("Earlier", "‹", first - CHANNELS_PER_PAGE)}
        <div class={shown.length > CHANNELS_PER_PAGE / 2 ? "two-rows" : undefined}>
          {thumbnails.map((thumbnail, offset) => (
            <button
              key={first + offset}
              type="button"
              title={`Channel ${first + offset}`}
              aria-label={`Channel ${first + offset}`}
              aria-pressed={first + offset === channel}
              onClick={() => turnTo(first + offset)}
            >
              <Picture thumbnail={thumbnail} shading={shading} />
            </button>
          ))}
        </div>
        {turner("Later", "›", first + CHANNELS_PER_PAGE)}
      </div>
    </Grid>
  );
}
