import type { Histogram, Params, Step } from "zeropoint";
import { clamp } from "../../drawing/scales";
import type { FieldReader } from "../../form/FieldReader";
import type { TensorField } from "./fields";
import { describeGroup, paramsOfGroup, valuesOfGroup } from "./groups";
import { readQuantization } from "./readQuantization";

/** The values that share one scale, and how it was chosen. */
export interface Group {
  title: string;
  histogram: Histogram;
  params: Params;
  /** Missing where the parameters were given. */
  steps?: Step[];
}

export function readGroup(read: FieldReader<TensorField>, group: number): Group {
  const { quantized, data, explainParams } = readQuantization(read);
  const values = valuesOfGroup(quantized, data.values, group);
  return {
    title: describeGroup(quantized, group),
    histogram: read.zp.histogramOf(values, clamp(values.length * 2, 32, 96)),
    params: paramsOfGroup(quantized, group),
    steps: explainParams?.(group),
  };
}
