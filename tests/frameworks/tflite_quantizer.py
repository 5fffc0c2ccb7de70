"""The post-training quantizer that ships inside LiteRT."""

from dataclasses import replace
from typing import Any

import numpy as np
from ai_edge_litert import _pywrap_tensorflow_lite_calibration_wrapper as calibration
from ai_edge_litert import schema_py_generated as schema

from .cases import Array, Case, Flat, Params, Quantized
from .draw import Draw
from .layers import bias_probe
from .tflite_layers import run_layer
from .tflite_models import Runner, Tensor, build


def quantize_linear(
    batches: list[Array], weight: Array, bias: Array, *, per_channel: bool
) -> tuple[Params, Quantized, Quantized]:
    """Converts a float FULLY_CONNECTED. Returns the input's parameters, the weight and the bias."""
    inputs = [
        Tensor(batches[0].shape),
        Tensor(weight.shape, constant=weight),
        Tensor(bias.shape, constant=bias),
    ]
    output = Tensor((len(batches[0]), len(weight)))
    model = build("FULLY_CONNECTED", inputs, output, schema.FullyConnectedOptionsT())

    calibrator = calibration.CalibrationWrapper(model, [], [])
    calibrator.Prepare()
    for batch in batches:
        calibrator.FeedTensor([batch])
    int8, int32 = np.dtype(np.int8).num, np.dtype(np.int32).num
    # The types of the input and output, whether floats may remain, the types of activations and
    # biases, and whether to stay per tensor: everywhere, then in dense layers.
    converted = schema.ModelT.InitFromPackedBuf(
        calibrator.QuantizeModel(int8, int8, False, int8, int32, not per_channel, not per_channel)
    )

    (graph,) = converted.subgraphs
    x, w, b = (graph.tensors[index] for index in graph.operators[0].inputs)
    return _params(x, "int8"), _constant(converted, w, "int8"), _constant(converted, b, "int32")


def _params(tensor: Any, dtype: str) -> Params:
    scales, zero_points = tensor.quantization.scale, tensor.quantization.zeroPoint
    return Params(dtype, scales.astype(np.float64), zero_points, 0 if len(scales) > 1 else None)


def _constant(model: Any, tensor: Any, dtype: str) -> Quantized:
    codes = np.frombuffer(model.buffers[tensor.buffer].data, dtype).reshape(tensor.shape)
    return Quantized(codes, _params(tensor, dtype))


def _calibration_case(batches: list[Array], params: Params, *, symmetric: bool) -> Case:
    return {
        "op": "calibrate",
        "like": "tflite",
        "batches": batches,
        "options": {
            "method": "min_max",
            "dtype": "int8",
            "axis": params.axis,
            "symmetric": symmetric,
            "reduce_range": False,
        },
        "expected": {"scale": Flat(params.scale), "zero_point": Flat(params.zero_point)},
    }


def calibrate_activations(draw: Draw) -> Case:
    batches = draw.batches(None, 255)
    while not np.any(batches):  # for all zeros the quantizer's scale is meaningless
        batches = draw.batches(None, 255)
    weight, bias = np.ones((2, 1), np.float32), np.zeros(2, np.float32)
    columns = [batch.reshape(-1, 1) for batch in batches]
    params, _, _ = quantize_linear(columns, weight, bias, per_channel=False)
    return _calibration_case(batches, params, symmetric=False)


def calibrate_weights(draw: Draw) -> Case:
    (batch,) = draw.batches(0, 254, count=1)
    weight = batch.reshape(len(batch), -1)
    weight[~weight.any(axis=1)] = 1  # a channel of zeros would get the invalid scale 0
    x, bias = np.ones_like(weight), np.zeros(len(weight), np.float32)
    _, quantized, _ = quantize_linear([x], weight, bias, per_channel=draw.cycle([False, True]))
    return _calibration_case([weight], quantized.params, symmetric=True)


def float_bias(run: Runner, draw: Draw) -> Case:
    """FULLY_CONNECTED with a bias that the quantizer turned into integers."""
    per_channel = draw.cycle([False, True])
    weight = draw.nudge(draw.rng.uniform(0.5, 1, (draw.size(16, 40, 4000), 1)) * draw.scales(1))
    batches = [draw.nudge(draw.rng.normal(0, 1, (8, 1)))]
    # A first pass learns the scales, which say where the bias has its ties.
    zeros = np.zeros(len(weight), np.float32)
    x_params, quantized, _ = quantize_linear(batches, weight, zeros, per_channel=per_channel)
    layer = bias_probe(draw, x_params, quantized)
    assert layer.bias is not None
    _, _, bias = quantize_linear(batches, weight, layer.bias, per_channel=per_channel)
    return layer.case("tflite", run_layer(run, replace(layer, bias=bias.codes)))
