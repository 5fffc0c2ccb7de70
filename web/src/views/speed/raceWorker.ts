import { expose } from "comlink";
import { load, type Zeropoint } from "zeropoint";
import type { PlannedApi } from "../../work/usePlannedWork";
import { type Race, race } from "./race";
import { type Size, workloadsOf } from "./workloads";

export interface RacePlan {
  size: Size;
  rounds: number;
}

/** One instance of the core for each kernel that this browser runs, the scalar one first. */
async function loadKernels(): Promise<Zeropoint[]> {
  const scalar = await load({ kernel: "scalar" });
  const others = scalar.kernels.filter((kernel) => kernel !== scalar.kernel).reverse();
  return [scalar, ...(await Promise.all(others.map((kernel) => load({ kernel }))))];
}

const loading = loadKernels();

const api: PlannedApi<RacePlan, Race[]> = {
  async run({ size, rounds }, report) {
    const cores = await loading;
    const workloads = workloadsOf(size);
    return workloads.map((workload, order) =>
      race(workload, cores, rounds, (done) => report((order + done / rounds) / workloads.length)),
    );
  },
};

expose(api);
