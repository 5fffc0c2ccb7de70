/** Whole models: a session, and a run that kept every tensor. */

import type * as Data from "../types.js";
import type { Recording, Session } from "./api.js";
import type { NativeTensor } from "./bindings.js";
import { Held } from "./held.js";
import type * as Models from "./types.js";

function isTensorObject(value: unknown): value is Data.Tensor | Models.ModelOutput {
  return typeof value === "object" && value !== null && "shape" in value;
}

function toNative(held: Held, given: Models.GivenTensor, name = ""): NativeTensor {
  const own = isTensorObject(given) && "name" in given ? given.name : "";
  if (isTensorObject(given) && "codes" in given) {
    const { shape, codes, dtype, scale, zeroPoint } = given as Data.QuantizedTensor;
    return { name: name || own, shape, values: codes, params: { dtype, scale, zeroPoint } };
  }
  return { name: name || own, ...held.tensor(given as Data.TensorLike) };
}

/** One tensor, a list of them, or an object that has them under their keys. */
export function toNatives(held: Held, given: Models.GivenTensors): NativeTensor[] {
  if (Array.isArray(given) && given.length > 0 && given.every(isTensorObject)) {
    return given.map((tensor) => toNative(held, tensor));
  }
  if (given?.constructor === Object && !isTensorObject(given)) {
    return Object.entries(given).map(([name, tensor]) => toNative(held, tensor, name));
  }
  return [toNative(held, given as Models.GivenTensor)];
}

function recordingHandle(held: Held): Recording {
  return {
    ...held.call.recordedResult(held.native),
    tensor: (key) => held.call.recordedTensor(held.native, key),
    dump: () => held.call.recordedDump(held.native),
    explain: (key, index) => held.call.explainRecorded(held.native, key, index),
    compare: (dump) => held.call.compareDump(held.native, toNatives(held, dump)),
    dispose: () => held.dispose(),
  };
}

export function sessionHandle(held: Held): Session {
  return {
    run: (inputs) => held.call.runSession(held.native, toNatives(held, inputs)),
    record: (inputs) =>
      recordingHandle(new Held(held.call, held.call.record(held.native, toNatives(held, inputs)))),
    dispose: () => held.dispose(),
  };
}
