import type { ModelLayer, RunOptions } from "zeropoint/models";
import { flatIndex } from "../../../drawing/shape";
import type { FieldReader } from "../../../form/FieldReader";
import { readDtype } from "../../../form/readOptions";
import type { ModelField } from "../fields";
import type { RunRequest } from "../worker/runs";

type Reader = FieldReader<ModelField>;

/** Blank leaves the matter to the file. */
function readSwitch(read: Reader, name: ModelField): boolean | undefined {
  return read.isBlank(name) ? undefined : read.flag(name);
}

function readScale(read: Reader, name: ModelField): number | undefined {
  const scale = read.optionalNumber(name);
  if (scale !== undefined) read.blame(name, () => read.zp.params({ scale }));
  return scale;
}

export function readRule(read: Reader): RunOptions {
  const like = read.isBlank("like") ? undefined : read.text("like");
  read.blame("like", () => read.zp.quantize(0, { scale: 1, like }));
  return { like, unfused: read.flag("unfused"), saturatePairs: read.flag("saturate_pairs") };
}

export function readRun(read: Reader, layer: ModelLayer): RunRequest {
  const takesCodes = layer.form !== "dynamic";
  const typed = read.isBlank("input") ? undefined : read.tensor("input");
  const printed = takesCodes && typed?.params?.axis === null ? typed.params : undefined;
  const options: RunOptions = {
    ...readRule(read),
    inputDtype: read.isBlank("input_dtype") ? printed?.dtype : readDtype(read, "input_dtype"),
    inputScale: readScale(read, "input_scale") ?? (printed && Number(printed.scale)),
    inputZeroPoint:
      read.optionalNumber("input_zero_point") ?? (printed && Number(printed.zeroPoint)),
    outputScale: readScale(read, "output_scale"),
    outputZeroPoint: read.optionalNumber("output_zero_point"),
    stride: read.oneOrMany("stride"),
    padding: read.oneOrMany("padding"),
    dilation: read.oneOrMany("dilation"),
    relu: readSwitch(read, "relu"),
    reduceRange: readSwitch(read, "reduce_range"),
  };
  const input = typed && takesCodes ? read.codes("input", layer.input.dtype ?? undefined) : typed;
  if (takesCodes && typed?.isFloat && !typed.params && typed.values.every(Number.isInteger)) {
    read.note("input", "This file holds floats, but all are whole, so they are taken as codes.");
  }
  const seed = read.optionalNumber("seed");
  const key = JSON.stringify([layer.name, options, read.text("input"), seed]);
  return { key, layer, options, input, seed };
}

/** The flat position of an element that is typed as one index per axis; undefined if blank. */
export function readPosition(
  read: Reader,
  name: ModelField,
  shape: readonly number[] | undefined,
): number | undefined {
  const index = read.oneOrMany(name);
  if (index === undefined || !shape) return undefined;
  read.blame(name, () => read.zp.groupOf({ shape }, index));
  return typeof index === "number" ? index : flatIndex(shape, index);
}
