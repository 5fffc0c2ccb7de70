/** The calls on single tensors. */

import type { Zeropoint } from "./api.js";
import type { Core } from "./bindings.js";
import * as Fields from "./fields.js";
import { Observer } from "./handles.js";
import type { LayerCall } from "./layerCalls.js";
import { CALIBRATION, checked, DYNAMIC, EXPLAIN, PARAMS, QUANTIZE } from "./options.js";
import { RULE } from "./primitives.js";
import { dtypeOf, readTensor, toTensor } from "./tensors.js";
import type * as Data from "./types.js";

type TensorCalls = Omit<Zeropoint, LayerCall | "kernel" | "kernels" | "rules">;

const QUANTIZE_INTO = [...QUANTIZE, "out"];
const DEQUANTIZE = [...PARAMS, ...RULE, "out"];

function isQuantized(value: unknown): value is Data.QuantizedTensor {
  return typeof value === "object" && value !== null && "codes" in value;
}

export function tensorCalls(core: Core): TensorCalls {
  const { call, context } = core;

  /** The data and the options, as most bindings take them. */
  function given(
    values: Data.TensorLike,
    options: Data.ShapeOption | undefined,
    allowed: readonly string[],
  ): [Data.Tensor, object] {
    const own = checked(options, allowed);
    return [toTensor(core, values, own), own];
  }

  /** The same for codes, whose typed array names the dtype unless the options do. */
  function givenCodes(
    codes: Data.TensorLike,
    options: Data.ShapeOption | undefined,
    allowed: readonly string[],
  ): [Data.Tensor, object] {
    const [tensor, own] = given(codes, options, allowed);
    return [tensor, { dtype: dtypeOf(tensor.values), ...own }];
  }

  function observeOnce<Result>(
    [tensor, options]: [Data.Tensor, object],
    read: (observer: Observer) => Result,
  ): Result {
    const observer = new Observer(core, call.makeObserver(options));
    try {
      observer.observe(tensor);
      return read(observer);
    } finally {
      observer.dispose();
    }
  }

  return {
    params: (options) => call.params(checked(options, PARAMS)),
    fromCodes: (codes, options) => call.fromCodes(...givenCodes(codes, options, PARAMS)),
    groupOf: (params, index) => call.groupOf(checked(params, PARAMS), index),

    quantize: (values, options) => call.quantize(context, ...given(values, options, QUANTIZE_INTO)),
    dequantize(codes, options) {
      if (isQuantized(codes)) {
        const own = checked(options, DEQUANTIZE);
        return call.dequantize(context, { ...codes, ...own }, own);
      }
      const [{ shape, values }, own] = givenCodes(codes, options, DEQUANTIZE);
      if (!("scale" in own)) {
        throw new Error("got bare codes but no scale: only a quantized tensor carries its own");
      }
      return call.dequantize(context, { ...own, shape, codes: values }, own);
    },
    fakeQuantize: (values, options) =>
      call.fakeQuantize(context, ...given(values, options, QUANTIZE)),
    dynamicQuantize: (values, options) =>
      call.dynamicQuantize(context, ...given(values, options, DYNAMIC)),
    calibrate: (values, options) =>
      observeOnce(given(values, options, CALIBRATION), (observer) => observer.params()),
    observer: (options) => new Observer(core, call.makeObserver(checked(options, CALIBRATION))),

    setCode({ shape, codes, dtype }, index, code) {
      codes[call.positionOf(shape, index)] = call.checkCode(code, dtype);
    },
    flipBit({ shape, codes, dtype }, index, bit) {
      const position = call.positionOf(shape, index);
      codes[position] = call.flipBit(codes[position], bit, dtype);
    },
    multiply: (tensor, constant) => call.multiply(tensor, constant),
    convert: (tensor, dtype) => call.convert(tensor, dtype),
    packCodes: (tensor) => call.packCodes(tensor),
    unpackCodes: (packed, options) => call.unpackCodes(packed, checked(options, PARAMS)),

    explainQuantize: (value, options) =>
      call.explainQuantize(value, checked(options, [...EXPLAIN, "fake"])),
    explainDequantize: (code, options) => call.explainDequantize(code, checked(options, EXPLAIN)),
    explainCalibration: (values, options) =>
      observeOnce(given(values, options, [...CALIBRATION, "group"]), (observer) =>
        observer.explain(options?.group),
      ),
    explainDynamicParams: (values, options) =>
      call.explainDynamicParams(context, ...given(values, options, DYNAMIC)),

    diagnoseQuantize(values, expected, options) {
      const [tensor, own] = given(values, options, [
        ...(options?.dynamic ? DYNAMIC : QUANTIZE),
        "dynamic",
      ]);
      return call.diagnoseQuantize(context, tensor, toTensor(core, expected), own);
    },
    diagnoseDequantize: (tensor, expected) =>
      call.diagnoseDequantize(context, tensor, toTensor(core, expected)),
    trySlips: (value, options) => call.trySlips(value, checked(options, EXPLAIN)),

    writeTensor: (format, tensor) =>
      core.call.writeTensor(format, { ...toTensor(core, tensor), name: "" }),
    readStatedParams: (text) => core.call.readStatedParams(text),
    readTensor: (content, options) =>
      readTensor(core, content, checked(options, Fields.ReadOptions)),
    measureError: (original, approximate) => call.measureError(original, approximate),
    errorsOf: (original, approximate) => call.errorsOf(original, approximate),
    histogramOf: (values, bins) => call.histogramOf(values, bins),
    formatNumber: (value, precision = "float32") =>
      call.formatNumber(value, precision === "float32"),
    formatExact: (value) => call.formatExact(value),
  };
}
