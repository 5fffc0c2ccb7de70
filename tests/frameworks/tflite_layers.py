"""TFLite's FULLY_CONNECTED, CONV_2D and DEPTHWISE_CONV_2D."""

from dataclasses import replace
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .cases import Array, Case, Flat, Params
from .draw import Draw
from .layers import Geometry, Kind, Layer, random_bias, random_layer, random_weight
from .tflite_models import Runner, Tensor, build, run_default


def run_layer(run: Runner, layer: Layer) -> Array:
    if layer.geometry:
        return _run_convolution(run, layer, layer.geometry)
    x, w = layer.input, layer.weight
    inputs = [
        Tensor(x.codes.shape, x.params),
        Tensor(w.codes.shape, w.params, w.codes),
        _bias(layer),
    ]
    output = Tensor((len(x.codes), len(w.codes)), layer.output)
    options = schema.FullyConnectedOptionsT()
    options.fusedActivationFunction = _activation(layer.relu)
    return run(build("FULLY_CONNECTED", inputs, output, options), x.codes)


def _run_convolution(run: Runner, layer: Layer, geometry: Geometry) -> Array:
    x = layer.input.codes.transpose(0, 2, 3, 1)
    w, w_params = layer.weight.codes, layer.weight.params
    output = Tensor((len(x), *_output_extents(layer, geometry), len(w)), layer.output)
    if geometry.groups > 1 and w.shape[1] == 1:
        operator, options = "DEPTHWISE_CONV_2D", schema.DepthwiseConv2DOptionsT()
        options.depthMultiplier = len(w) // geometry.groups
        w = w.transpose(1, 2, 3, 0)
        w_params = w_params if w_params.axis is None else replace(w_params, axis=3)
    else:
        operator, options = "CONV_2D", schema.Conv2DOptionsT()
        w = w.transpose(0, 2, 3, 1)
    options.padding = schema.Padding.SAME if any(geometry.padding) else schema.Padding.VALID
    options.strideH, options.strideW = geometry.stride
    options.dilationHFactor, options.dilationWFactor = geometry.dilation
    options.fusedActivationFunction = _activation(layer.relu)
    inputs = [Tensor(x.shape, layer.input.params), Tensor(w.shape, w_params, w), _bias(layer)]
    return run(build(operator, inputs, output, options), x).transpose(0, 3, 1, 2)


def _output_extents(layer: Layer, geometry: Geometry) -> list[int]:
    padded = np.add(layer.input.codes.shape[2:], geometry.padding[:2]) + geometry.padding[2:]
    reach = np.subtract(layer.weight.codes.shape[2:], 1) * geometry.dilation
    return [int(extent) for extent in (padded - reach - 1) // geometry.stride + 1]


def _bias(layer: Layer) -> Tensor | None:
    if layer.bias is None and layer.geometry is None:
        return None
    # LiteRT's convolutions must have a bias.
    values = np.zeros(len(layer.weight.codes)) if layer.bias is None else layer.bias
    weights = layer.weight.params
    scales = layer.input.params.scale * weights.scale
    params = Params("int32", scales, np.zeros_like(weights.zero_point), weights.axis)
    return Tensor(values.shape, params, values)


def _activation(relu: bool) -> Any:
    return schema.ActivationFunctionType.RELU if relu else schema.ActivationFunctionType.NONE


def int8_kind(op: str, *, per_channel: bool) -> Kind:
    return Kind(op, per_channel, "int8", bias="integer", narrow_weights=True, padding="same")


def _leaves_input_unreached(layer: Layer) -> bool:
    """XNNPACK gives wrong results where "same" padding would have to be negative."""
    if layer.geometry is None or not any(layer.geometry.padding):
        return False
    reach = np.subtract(layer.weight.codes.shape[2:], 1) * layer.geometry.dilation
    left_over = np.subtract(layer.input.codes.shape[2:], 1) % layer.geometry.stride
    return bool((left_over > reach).any())


def static_layer(run: Runner, like: str, kind: Kind, draw: Draw) -> Case:
    layer = random_layer(draw, kind)
    while run is run_default and _leaves_input_unreached(layer):
        layer = random_layer(draw, kind)
    return layer.case(like, run_layer(run, layer))


def hybrid_linear(run: Runner, like: str, draw: Draw) -> Case:
    """Float inputs and int8 weights. Each row of the input gets its own parameters."""
    depth = draw.size(2, 19, 70)
    x = np.stack([draw.dynamic_input((depth,), 255) for _ in range(draw.size(1, 3, 40))])
    kind = int8_kind("linear", per_channel=draw.cycle([False, True]))
    w = random_weight(draw, kind, (draw.size(2, 9, 80), depth))
    bias = random_bias(draw, x, w)
    relu = draw.chance(0.25)
    options = schema.FullyConnectedOptionsT()
    options.fusedActivationFunction = _activation(relu)
    options.asymmetricQuantizeInputs = True
    inputs = [
        Tensor(x.shape),
        Tensor(w.codes.shape, w.params, w.codes),
        None if bias is None else Tensor(bias.shape, constant=bias),
    ]
    model = build("FULLY_CONNECTED", inputs, Tensor((len(x), len(w.codes))), options)
    return {
        "op": "dynamic_linear",
        "like": like,
        "input": x,
        "weight": w,
        "bias": bias,
        "relu": relu,
        "reduce_range": False,
        "saturate_pairs": False,
        "expected": Flat(run(model, x)),
    }
