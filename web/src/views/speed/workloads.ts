/** What the kernels are timed on. Every kernel gets the same seeded data. */

import type { Zeropoint } from "zeropoint";

/** The side of the square matrix that each workload takes. */
export const SIDES = { small: 128, medium: 512, large: 1024 };
export type Size = keyof typeof SIDES;

const BATCH_ROWS = 64;
const PARAMS = { scale: 1 / 127, zeroPoint: 128 };

/** A workload made ready for one kernel. Each `run` fills `output`. */
export interface Job {
  run(): void;
  output: ArrayBufferView;
  dispose?(): void;
}

export interface Workload {
  title: string;
  detail: string;
  prepare(zp: Zeropoint): Job;
}

/** Values between −1 and 1 in a bell shape, as a trained layer's weights are. */
function bellValues(count: number, seed: number): Float32Array {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32 - 0.5;
  };
  return Float32Array.from(
    { length: count },
    () => (uniform() + uniform() + uniform() + uniform()) / 2,
  );
}

export function workloadsOf(size: Size): Workload[] {
  const side = SIDES[size];
  const values = bellValues(side * side, 1);
  const count = values.length.toLocaleString("en");

  const product = (title: string, rows: number): Workload => ({
    title,
    detail: `${rows} × ${side} by ${side} × ${side}`,
    prepare(zp) {
      const input = zp.quantize(bellValues(rows * side, 2), PARAMS).codes as Uint8Array;
      const { codes } = zp.quantize(values, { scale: PARAMS.scale, dtype: "int8" });
      const weights = zp.packWeights(codes as Int8Array, { shape: [side, side] });
      const out = new Int32Array(rows * side);
      const options = { shape: [rows, side], zeroPoint: PARAMS.zeroPoint, out };
      return {
        run: () => zp.matmul(input, weights, options),
        output: out,
        dispose: () => weights.dispose(),
      };
    },
  });

  return [
    {
      title: "Quantize",
      detail: `${count} floats to codes`,
      prepare(zp) {
        const out = new Uint8Array(values.length);
        return { run: () => zp.quantize(values, { ...PARAMS, out }), output: out };
      },
    },
    {
      title: "Dequantize",
      detail: `${count} codes to floats`,
      prepare(zp) {
        const tensor = zp.quantize(values, PARAMS);
        const out = new Float32Array(values.length);
        return { run: () => zp.dequantize(tensor, { out }), output: out };
      },
    },
    product("Multiply one row", 1),
    product("Multiply a batch", BATCH_ROWS),
  ];
}
