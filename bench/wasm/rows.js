// The wasm rows of the comparison. The same code runs in Node and in a page.

import { load } from "../../build/js/index.js";
import { rates, requireExact, shareWrong } from "./timing.js";

async function peerFor(ort, model, values, shape) {
  const input = new ort.Tensor(values, shape);
  const session = await ort.InferenceSession.create(new Uint8Array(model), {
    executionProviders: ["wasm"],
  });
  return async () => (await session.run({ x: input })).y.data;
}

async function gemmRow(zp, ort, read, [rows, depth, columns]) {
  const shape = `${rows}x${depth}x${columns}`;
  const input = new Uint8Array(await read(`${shape}.input`));
  const expected = new Int32Array(await read(`${shape}.expected`));
  const weights = zp.packWeights(new Int8Array(await read(`${shape}.weights`)), {
    shape: [depth, columns],
  });
  const runs = { zeropoint: () => zp.matmul(input, weights, { shape: [rows, depth] }) };
  requireExact(runs.zeropoint(), expected, shape);
  const wrong = {};
  for (const types of ["u8s8", "u8u8"]) {
    const name = `ORT Web ${types}`;
    runs[name] = await peerFor(ort, await read(`${shape}.${types}`), input, [rows, depth]);
    wrong[name] = shareWrong(await runs[name](), expected);
  }
  const measured = await rates(runs, 2 * rows * depth * columns);
  weights.dispose();
  return { shape, unit: "GOPS", rates: measured, wrong };
}

async function quantizeRow(zp, ort, read, { scale, zeroPoint }, like, out) {
  const values = new Float32Array(await read("quantize.input"));
  const runs = {
    zeropoint: () => zp.quantize(values, { scale, zeroPoint, like, out }).codes,
    "ORT Web": await peerFor(ort, await read("quantize.model"), values, [256, 256]),
  };
  const expected = new Uint8Array(await read(`quantize.${like}`));
  requireExact(runs.zeropoint(), expected, `quantize like ${like}`);
  const wrong = shareWrong(
    await runs["ORT Web"](),
    new Uint8Array(await read("quantize.onnxruntime")),
  );
  return {
    shape: `256x256, like ${like}`,
    unit: "G values/s",
    rates: await rates(runs, values.length),
    wrong: { "ORT Web": wrong },
  };
}

/** `read(name)` gives an ArrayBuffer of one of the files that compare.py wrote. */
export async function measureRows(host, ort, read) {
  ort.env.wasm.numThreads = 1;
  const zp = await load();
  const plan = JSON.parse(new TextDecoder().decode(await read("plan.json")));
  const rows = [];
  for (const size of plan.sizes) {
    rows.push({ case: `wasm gemm ${host}`, ...(await gemmRow(zp, ort, read, size)) });
  }
  for (const like of ["pytorch", "onnxruntime"]) {
    rows.push({ case: `wasm quantize ${host}`, ...(await quantizeRow(zp, ort, read, plan, like)) });
  }
  const reusing = await quantizeRow(zp, ort, read, plan, "pytorch", new Uint8Array(256 * 256));
  rows.push({ ...reusing, case: `wasm quantize out ${host}` });
  return rows.map((row) => ({ ...row, kernel: zp.kernel }));
}
