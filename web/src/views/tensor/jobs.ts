/** Everything that passes over the whole tensor. */

import type { FieldReader } from "../../form/FieldReader";
import type { Runner } from "../../work/useRunner";
import type { TensorField } from "./fields";
import { readComparison } from "./readComparison";
import { readGroup } from "./readGroup";
import { readSample } from "./readOutlier";
import { readQuantization } from "./readQuantization";
import { readStored } from "./readStored";
import { readMultiplied, readTools } from "./readTools";

export const tensorJobs = {
  stored: readStored,
  group: readGroup,
  sample: readSample,
  comparison: readComparison,
  tools: readTools,
  multiplied: readMultiplied,
  diagnosis(read: FieldReader<TensorField>) {
    const source = readQuantization(read);
    if (read.isBlank("got")) return undefined;
    return read.blame("got", () => source.diagnose(read.codes("got")));
  },
};

export type TensorRunner = Runner<TensorField, typeof tensorJobs>;
