// Times the wasm GEMM, through the JavaScript API and with its copies, beside a plain triple loop.

import { readFile } from "node:fs/promises";
import { load } from "../../build/js/index.js";
import { rates, requireExact } from "./timing.js";

const SIDE = 512;
const COUNT = SIDE * SIDE;

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const { memory, workspace, multiply } = instance.exports;
const input = new Uint8Array(memory.buffer, workspace(), COUNT);
const weights = new Int8Array(memory.buffer, workspace() + COUNT, COUNT);
const sums = new Int32Array(memory.buffer, workspace() + 2 * COUNT, COUNT);
for (let i = 0; i < COUNT; i++) {
  input[i] = Math.imul(i, 0x9e3779b1) >>> 24;
  weights[i] = Math.imul(i, 0x85ebca6b) >> 24;
}

const runs = {
  "plain loop": () => multiply(input.byteOffset, weights.byteOffset, sums.byteOffset, SIDE),
};
runs["plain loop"]();
for (const kernel of (await load()).kernels) {
  const zp = await load({ kernel });
  const packed = zp.packWeights(weights, { shape: [SIDE, SIDE] });
  runs[kernel] = () => zp.matmul(input, packed, { shape: [SIDE, SIDE] });
  requireExact(runs[kernel](), sums, kernel);
}

const measured = await rates(runs, 2 * SIDE ** 3);
for (const [name, rate] of Object.entries(measured)) {
  const speedup = (rate / measured["plain loop"]).toFixed(1);
  console.log(
    `wasm/${SIDE}x${SIDE}x${SIDE} ${name.padEnd(12)} ${rate.toFixed(1).padStart(6)} GOPS ${speedup.padStart(6)}×`,
  );
}
