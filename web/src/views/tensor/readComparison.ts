import { type Attempt, attempt, withHandle } from "../../core";
import { sequence } from "../../drawing/shape";
import type { FieldReader } from "../../form/FieldReader";
import { advance } from "../../work/jobs";
import type { TensorField } from "./fields";
import { spreadSample, valuesOfGroup } from "./groups";
import { readQuantization } from "./readQuantization";
import { type Loss, measureLoss } from "./readStored";

const MOST_CHANNELS = 8;
const MOST_DOTS = 24;

/** The codes that one channel's values land on. */
export interface ChannelUse {
  lowest: number;
  highest: number;
  someCodes: number[];
}

export interface Side extends Loss {
  label: string;
  /** The range of all codes. */
  clampMin: number;
  clampMax: number;
  /** The first few. */
  channels: ChannelUse[];
  channelCount: number;
}

/** The tensor with one scale, and with one for each channel. */
export function readComparison(read: FieldReader<TensorField>): Attempt<Side[]> {
  const { zp } = read;
  const { data, calibration, batches, quantized, rule } = readQuantization(read);
  const axis = quantized.blockSize > 0 ? 0 : (quantized.axis ?? 0);
  const channelCount = data.shape.at(axis) ?? 0;
  const byChannel = { shape: data.shape, axis, blockSize: 0 };

  function side(label: string, ownAxis: number | null): Side {
    const options = { ...calibration, axis: ownAxis, blockSize: 0 };
    // Along the first axis, each batch is a channel of its own.
    const observed =
      batches && ownAxis !== 0
        ? withHandle(zp.observer(options), (observer) => {
            for (const batch of batches) observer.observe(batch);
            return { ...observer.params(), ...rule };
          })
        : options;
    const tensor = zp.quantize(data, observed);
    advance(ownAxis === null ? 0.25 : 0.75);
    const channels = sequence(0, Math.min(channelCount, MOST_CHANNELS)).map((channel) => {
      const codes = valuesOfGroup(byChannel, tensor.codes, channel);
      const { min, max } = zp.histogramOf(codes, 1);
      return { lowest: min, highest: max, someCodes: spreadSample(codes, MOST_DOTS) };
    });
    const { clampMin, clampMax } = tensor;
    return {
      label,
      clampMin,
      clampMax,
      channels,
      channelCount,
      ...measureLoss(zp, data, tensor, rule),
    };
  }
  return attempt(() => [side("Per tensor", null), side(`Per channel, axis ${axis}`, axis)]);
}
