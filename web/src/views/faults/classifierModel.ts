/** The quantized classifier as a model file, so that its campaigns are those of any model. */

import type { Params, QuantizedNetwork } from "zeropoint";
import { floatLayers, weightLayers } from "./classifier";

type Numbers = Int8Array | Float32Array;

/** A safetensors file: the length of a JSON header, the header, and the tensors' bytes. */
function fileOf(tensors: [name: string, values: Numbers, shape?: readonly number[]][]): Blob {
  let end = 0;
  const entries = tensors.map(([name, values, shape = [values.length]]) => {
    const dtype = values instanceof Int8Array ? "I8" : "F32";
    return [name, { dtype, shape, data_offsets: [end, (end += values.byteLength)] }] as const;
  });
  const header = JSON.stringify(Object.fromEntries(entries));
  const bytes = tensors.map(([, values]) => values.slice());
  return new Blob([BigUint64Array.of(BigInt(header.length)), header, ...bytes]);
}

const floatsOf = (numbers: number | number[]) => Float32Array.from([numbers].flat());
const settingsOf = ({ scale, zeroPoint }: Params) =>
  `scale=${String(scale)}:zero_point=${String(zeroPoint)}`;

/** Codes of fewer than 8 bits lie in bytes, and a clamp keeps them within their range. */
function clampOf({ scale, zeroPoint, clampMax }: Params): string {
  return `clamp:max=${(clampMax - Number(zeroPoint)) * Number(scale)}`;
}

/** Its layers are named by their positions, as in PyTorch's Sequential. */
export function modelOf(network: QuantizedNetwork): { file: Blob; order: string } {
  const { input, outputs } = network.activations;
  const file = fileOf(
    weightLayers.flatMap(({ position, shape }) => {
      const { codes, scale } = network.weight(position);
      const layer = floatLayers[position];
      const bias = layer && "bias" in layer ? Array.from(layer.bias ?? []) : [];
      return [
        [`${position}.weight`, Int8Array.from(codes), shape],
        [`${position}.weight_scale`, floatsOf(scale)],
        [`${position}.bias`, floatsOf(bias)],
      ];
    }),
  );
  // An output's parameters are those after any ReLU.
  const layers = weightLayers.flatMap(({ position }, order) => {
    const output = outputs[order] ?? input;
    const relu = floatLayers[position + 1]?.kind === "relu" ? ":activation=relu" : "";
    return [`${position}:${settingsOf(output)}${relu}`, clampOf(output)];
  });
  return { file, order: [`quantize:${settingsOf(input)}`, clampOf(input), ...layers].join() };
}
