/** Everything that runs the operation. */

import type { Trace } from "zeropoint";
import type { Sketch } from "../../components/Overview";
import { type Attempt, attempt } from "../../core";
import { describeIndex, indexOf } from "../../drawing/shape";
import type { Runner } from "../../work/useRunner";
import { pictureOf } from "../tensor/readStored";
import { diagnoseCalibrated } from "./diagnoseCalibrated";
import type { MatmulField } from "./fields";
import type { Computed } from "./operation";
import type { Reader } from "./readOperands";
import { readOperation } from "./readOperation";
import { type Rescaling, traceRescaling } from "./traceRescaling";

export interface Shown extends Computed {
  /** Whether sums before rescaling can be diagnosed apart from the output. */
  hasAccumulators: boolean;
  /** For each array that is drawn. */
  sketches: Map<ArrayLike<number>, Sketch>;
}

/** One output, followed through the operation. */
export interface Traced extends Trace {
  flat: number;
  index: string;
  saturatePairs: boolean;
  /** The core pairs products only when it emulates saturation, so that trace is always made. */
  paired: Attempt<Trace>;
  /** Missing where the operation does not end in codes. */
  rescaling?: Attempt<Rescaling>;
}

export const matmulJobs = {
  shown(read: Reader): Shown {
    const { names, a, b, rule, saturatePairs, floatAnswer, output, example, diagnoseAccumulators } =
      readOperation(read);
    const drawn = [
      ...[a, b].flatMap(({ real, quantized }) => [
        real,
        { ...real, values: quantized?.codes ?? real.values },
      ]),
      floatAnswer,
      { ...floatAnswer, values: output.values },
    ];
    return {
      ...{ names, a, b, rule, saturatePairs, floatAnswer, output, example },
      hasAccumulators: diagnoseAccumulators !== undefined,
      sketches: new Map(
        drawn.map(({ shape, values }) => [values, pictureOf(shape, values).sketch]),
      ),
    };
  },

  traced(read: Reader, flat: number): Traced {
    const { explain, saturatePairs, floatAnswer, example } = readOperation(read);
    const trace = explain(flat, saturatePairs);
    const { shape } = floatAnswer;
    const isStatic = example.kind === "linear" || example.kind === "conv2d";
    return {
      ...trace,
      saturatePairs,
      flat,
      index: describeIndex(shape, flat),
      paired: attempt(() => (saturatePairs ? trace : explain(flat, true))),
      rescaling: isStatic
        ? attempt(() => traceRescaling(read.zp, example, trace.steps, indexOf(shape, flat)[1] ?? 0))
        : undefined,
    };
  },

  diagnosis(read: Reader, flat: number) {
    const operation = readOperation(read);
    if (read.isBlank("got")) return undefined;
    const early = read.choice("got_is", ["output", "accumulator"]) === "accumulator";
    const diagnose = (early && operation.diagnoseAccumulators) || operation.diagnose;
    const got = read.codes("got");
    const diagnosis = read.blame("got", () => diagnose(got, flat));
    if (early || operation.output.kind !== "codes") return diagnosis;
    const sum = operation
      .explain(flat, operation.saturatePairs)
      .steps.find(({ id }) => id === "accumulator");
    if (
      diagnosis.matches.length === 0 &&
      got.values.length === 1 &&
      got.values[0] === sum?.result.value
    ) {
      read.note("got", "That is this output’s accumulator, before it is rescaled to a code.");
      return undefined;
    }
    const calibrates = read.text("inputs") === "real" || read.isBlank("output_scale");
    return calibrates ? diagnoseCalibrated(read, got, flat, diagnosis) : diagnosis;
  },
};

export type MatmulRunner = Runner<MatmulField, typeof matmulJobs>;
