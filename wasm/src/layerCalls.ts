/** The calls on products, layers and networks. */

import type { Zeropoint } from "./api.js";
import type { Core } from "./bindings.js";
import { runFaultCampaign } from "./faults.js";
import * as Fields from "./fields.js";
import { DynamicLinear, Layer, PackedWeights, QuantizedNetwork } from "./handles.js";
import { checked, NETWORK } from "./options.js";
import { RULE } from "./primitives.js";
import { toTensor } from "./tensors.js";
import type * as Data from "./types.js";

export type LayerCall =
  | "packWeights"
  | "matmul"
  | "requantize"
  | "linear"
  | "conv2d"
  | "dynamicLinear"
  | "sigmoid"
  | "quantizeNetwork"
  | "runFaultCampaign"
  | "runFloat"
  | "explainMatmul"
  | "explainRequantize"
  | "diagnoseMatmul"
  | "diagnoseRequantize";

const PACKED_PRODUCT = [...Fields.InputOptions, "out"];
const REQUANTIZE = [...Fields.RequantizeOptions, "shape"];

export function layerCalls(core: Core): Pick<Zeropoint, LayerCall> {
  const { call, context } = core;

  function givenSums(
    sums: Data.TensorLike,
    options: Data.RequantizeOptions,
  ): [Data.Tensor, object] {
    const own = checked(options, REQUANTIZE);
    return [toTensor(core, sums, own), own];
  }

  function floatLayer(layer: Data.FloatLayer): object {
    const own = checked(layer, Fields.FloatLayer);
    return own.weight === undefined ? own : { ...own, weight: toTensor(core, own.weight) };
  }

  return {
    packWeights: (codes, options) =>
      new PackedWeights(
        core,
        call.packWeights(context, codes, checked(options, Fields.PackOptions)),
      ),
    matmul(a: object, b: object, options?: object) {
      if (ArrayBuffer.isView(a) !== b instanceof PackedWeights) {
        throw new Error(
          "matmul takes a typed array and the result of packWeights, or two quantized tensors",
        );
      }
      return b instanceof PackedWeights
        ? call.matmulPacked(context, a, b.native(core), checked(options, PACKED_PRODUCT))
        : call.matmul(context, a, b, checked(options, Fields.MatmulOptions));
    },
    requantize: (sums, options) => call.requantize(context, ...givenSums(sums, options)),

    linear: (options) =>
      new Layer(core, call.linear(context, checked(options, Fields.LayerOptions))),
    conv2d: (options) =>
      new Layer(
        core,
        call.conv2d(context, checked(options, [...Fields.LayerOptions, ...Fields.ConvGeometry])),
      ),
    dynamicLinear: (options) =>
      new DynamicLinear(
        core,
        call.dynamicLinear(context, checked(options, Fields.DynamicLinearOptions)),
      ),
    sigmoid: (tensor, options) => call.sigmoid(tensor, checked(options, RULE)),
    quantizeNetwork(layers, options) {
      const own = checked(options, NETWORK);
      const calibration = own.calibration?.map((batch) => toTensor(core, batch));
      return new QuantizedNetwork(
        core,
        call.quantizeNetwork(context, layers.map(floatLayer), { ...own, calibration }),
      );
    },
    runFaultCampaign(network, data, options) {
      if (!(network instanceof QuantizedNetwork)) {
        throw new Error("runFaultCampaign takes the result of quantizeNetwork");
      }
      return runFaultCampaign(core, network.native(core), data, options);
    },
    runFloat: (layer, input) => call.runFloat(floatLayer(layer), toTensor(core, input)),

    explainMatmul: (a, b, index, options) =>
      call.explainMatmul(a, b, index, checked(options, Fields.MatmulOptions)),
    explainRequantize(sums, index, options) {
      const [tensor, own] = givenSums(sums, options);
      return call.explainRequantize(tensor, index, own);
    },
    diagnoseMatmul: (a, b, expected) =>
      call.diagnoseMatmul(context, a, b, toTensor(core, expected)),
    diagnoseRequantize(sums, expected, options) {
      const [tensor, own] = givenSums(sums, options);
      return call.diagnoseRequantize(context, tensor, toTensor(core, expected), own);
    },
  };
}
