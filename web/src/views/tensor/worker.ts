import { serveJobs } from "../../work/serveJobs";
import { tensorJobs } from "./jobs";
import { measureLoss, pictureOf } from "./readStored";

serveJobs(tensorJobs, (zp) => {
  const data = {
    shape: [512, 512],
    values: new Float32Array(512 * 512).map((_, flat) => flat % 251),
  };
  const tensor = zp.quantize(data, { dtype: "int8" });
  measureLoss(zp, data, tensor, {});
  pictureOf(data.shape, tensor.codes);
});
