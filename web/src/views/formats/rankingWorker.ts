import { expose } from "comlink";
import type { Tensor } from "zeropoint";
import { type FormatScore, loadFormats } from "zeropoint/formats";
import type { PlannedApi } from "../../work/usePlannedWork";

const loading = loadFormats();

const api: PlannedApi<Tensor, FormatScore[]> = {
  run: async (tensor) => (await loading).rankFormats(tensor),
};

expose(api);
