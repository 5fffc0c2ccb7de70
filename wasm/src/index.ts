import type { LoadOptions, Zeropoint } from "./api.js";
import type { Core } from "./bindings.js";
import { DynamicLinear, Layer, Observer, PackedWeights, QuantizedNetwork } from "./handles.js";
import { instantiate } from "./module.js";
import { readTensor, toLayer, toTensor } from "./tensors.js";
import { toTrace } from "./traces.js";
import type * as Data from "./types.js";

export type * from "./api.js";
export type * from "./types.js";

function isQuantized(value: unknown): value is Data.QuantizedTensor {
  return typeof value === "object" && value !== null && "codes" in value;
}

function createApi(core: Core): Zeropoint {
  const { call, context } = core;
  const tensor = (input: Data.TensorLike, options?: Data.ShapeOption): Data.Tensor =>
    toTensor(core, input, options);

  function observeOnce<Result>(
    values: Data.TensorLike,
    options: Data.CalibrationOptions & Data.ShapeOption,
    read: (observer: Observer) => Result,
  ): Result {
    const observer = new Observer(core, call.makeObserver(options));
    try {
      observer.observe(values, options);
      return read(observer);
    } finally {
      observer.dispose();
    }
  }

  function withParams(
    codes: Data.TensorLike,
    options: Data.ParamsOptions & Data.ShapeOption,
  ): object {
    if (options.scale === undefined) {
      throw new Error("got bare codes but no scale: only a quantized tensor carries its own");
    }
    const { shape, values } = tensor(codes, options);
    return { ...options, shape, codes: values };
  }

  return {
    ...call.describe(context),

    params: (options) => call.params(options),
    fromCodes: (codes, options = {}) => call.fromCodes(tensor(codes, options), options),
    groupOf: (params, index) => call.groupOf(params, index),

    quantize: (values, options = {}) => call.quantize(context, tensor(values, options), options),
    dequantize: (codes, options = {}) =>
      call.dequantize(
        context,
        isQuantized(codes) ? { ...codes, ...options } : withParams(codes, options),
        options,
      ),
    fakeQuantize: (values, options = {}) =>
      call.fakeQuantize(context, tensor(values, options), options),
    dynamicQuantize: (values, options = {}) =>
      call.dynamicQuantize(context, tensor(values, options), options),
    calibrate: (values, options = {}) =>
      observeOnce(values, options, (observer) => observer.params()),
    observer: (options = {}) => new Observer(core, call.makeObserver(options)),

    setCode({ shape, codes, dtype }, index, code) {
      codes[call.positionOf(shape, index)] = call.checkCode(code, dtype);
    },
    flipBit({ shape, codes, dtype }, index, bit) {
      const position = call.positionOf(shape, index);
      codes[position] = call.flipBit(codes[position], bit, dtype);
    },
    multiply: (quantized, constant) => call.multiply(quantized, constant),
    convert: (quantized, dtype) => call.convert(quantized, dtype),
    packCodes: (quantized) => call.packCodes(quantized),
    unpackCodes: (packed, options) => call.unpackCodes(packed, options ?? {}),

    packWeights: (codes, options) =>
      new PackedWeights(core, call.packWeights(context, codes, options ?? {})),
    matmul: (a: object, b: object, options: object = {}) =>
      b instanceof PackedWeights
        ? call.matmulPacked(context, a, b.native(core), options)
        : call.matmul(context, a, b, options),
    requantize: (sums, options) => call.requantize(context, tensor(sums, options), options ?? {}),

    linear: (options) => new Layer(core, call.linear(context, options)),
    conv2d: (options) => new Layer(core, call.conv2d(context, options)),
    dynamicLinear: (options) => new DynamicLinear(core, call.dynamicLinear(context, options)),
    sigmoid: (quantized, options = {}) => call.sigmoid(quantized, options),
    quantizeNetwork(layers, options) {
      const calibration = options.calibration?.map((batch) => tensor(batch));
      const floatLayers = layers.map((layer) => toLayer(core, layer));
      return new QuantizedNetwork(
        core,
        call.quantizeNetwork(context, floatLayers, { ...options, calibration }),
      );
    },
    runFloat: (layer, input) => call.runFloat(toLayer(core, layer), tensor(input)),

    explainQuantize: (value, options) => call.explainQuantize(value, options ?? {}),
    explainDequantize: (code, options) => call.explainDequantize(code, options ?? {}),
    explainCalibration: (values, options = {}) =>
      observeOnce(values, options, (observer) => observer.explain(options.group)),
    explainDynamicParams: (values, options = {}) =>
      call.explainDynamicParams(context, tensor(values, options), options),
    explainMatmul: (a, b, index, options = {}) => toTrace(call.explainMatmul(a, b, index, options)),
    explainRequantize: (sums, index, options) =>
      call.explainRequantize(tensor(sums, options), index, options ?? {}),

    diagnoseQuantize: (values, expected, options = {}) =>
      call.diagnoseQuantize(context, tensor(values, options), tensor(expected), options),
    diagnoseDequantize: (quantized, expected) =>
      call.diagnoseDequantize(context, quantized, tensor(expected)),
    diagnoseMatmul: (a, b, expected) => call.diagnoseMatmul(context, a, b, tensor(expected)),
    diagnoseRequantize: (sums, expected, options) =>
      call.diagnoseRequantize(context, tensor(sums, options), tensor(expected), options ?? {}),
    trySlips: (value, options) => call.trySlips(value, options ?? {}),

    readTensor: (content) => readTensor(core, content),
    measureError: (original, approximate) => call.measureError(original, approximate),
    errorsOf: (original, approximate) => call.errorsOf(original, approximate),
    histogramOf: (values, bins) => call.histogramOf(values, bins),
    formatNumber: (value, precision = "float32") =>
      call.formatNumber(value, precision === "float32"),
    formatExact: (value) => call.formatExact(value),
  };
}

/** Starts one instance of the WebAssembly module. Call it once, and keep the result. */
export async function load(options: LoadOptions = {}): Promise<Zeropoint> {
  const call = await instantiate();
  return createApi({ call, context: call.makeContext(options.kernel ?? "") });
}
