"""ONNX Runtime's operators on whole tensors, and the calibration in its quantizer."""

from dataclasses import replace
from functools import partial

import numpy as np
import onnx
from onnx.helper import make_node
from onnxruntime.quantization import quant_utils

from . import onnx_models as models
from .cases import Case, Flat, Params, Quantized, code_range
from .draw import Draw
from .rules import Rule

_DTYPES = ("uint8", "int8", "uint4", "int4", "uint16", "int16", "uint2", "int2")
_SCHEMES = ("per tensor", "per axis", "blocked")


def _random_params(draw: Draw, scheme: str, dtype: str) -> tuple[tuple[int, ...], Params]:
    axis = None if scheme == "per tensor" else draw.pick([0, 1, 2])
    shape = draw.shape(axis)
    block_size = draw.pick([2, 3, 4, 16, 32]) if scheme == "blocked" else None
    if block_size and not draw.live:
        block_size = min(block_size, 4)
    return shape, draw.params(dtype, shape, axis, block_size=block_size)


def _node(operator: str, params: Params) -> onnx.NodeProto:
    inputs = ["x", "q_scale", "q_zero_point"]
    return make_node(operator, inputs, ["y"], axis=params.axis, block_size=params.block_size)


def _quantize(scheme: str, draw: Draw) -> Case:
    # ONNX Runtime 1.24 writes wrong 2-bit codes when it quantizes along an axis.
    dtypes = [name for name in _DTYPES if scheme != "per axis" or not name.endswith("int2")]
    shape, params = _random_params(draw, scheme, draw.cycle(dtypes))
    x = draw.near_ties(params, shape)
    model = models.build([_node("QuantizeLinear", params)], {"x": x}, models.operands("q", params))
    data = models.run_packed(model, {"x": x})
    return {
        "op": "quantize",
        "like": "onnxruntime",
        "input": x,
        "params": params,
        "expected": Flat(models.unpacked(data, params.dtype, shape)),
        # After an odd count, the spare half of the last byte is left uninitialized.
        "packed": Flat(data) if params.dtype.endswith("4") and x.size % 2 == 0 else None,
    }


def _dequantize(scheme: str, draw: Draw) -> Case:
    shape, params = _random_params(draw, scheme, draw.cycle([*_DTYPES, "int32"]))
    if params.dtype == "int32":  # ONNX allows it no other zero point
        params = replace(params, zero_point=np.zeros_like(params.zero_point))
    tensor = draw.quantized(params, shape)
    constants = {"x": models.stored(tensor.codes, params.dtype), **models.operands("q", params)}
    (y,) = models.run([_node("DequantizeLinear", params)], {}, constants)
    return {"op": "dequantize", "like": "onnxruntime", "input": tensor, "expected": Flat(y)}


def _dynamic_quantize(draw: Draw) -> Case:
    x = draw.dynamic_input((draw.length() // (4 if draw.live else 1) + 1,), 255)
    if draw.index % 100 == 4:
        x[:] = 0
    node = make_node("DynamicQuantizeLinear", ["x"], ["y", "scale", "zero_point"])
    codes, scale, zero_point = models.run([node], {"x": x}, {})
    return {
        "op": "dynamic_quantize",
        "like": "onnxruntime",
        "input": x,
        "dtype": "uint8",
        "reduce_range": False,
        "expected": Quantized(codes, Params.per_tensor("uint8", scale.item(), zero_point.item())),
    }


def _calibrate_as_dynamic(draw: Draw) -> Case:
    (batch,) = draw.batches(None, 255, count=1)
    node = make_node("DynamicQuantizeLinear", ["x"], ["y", "scale", "zero_point"])
    _, scale, zero_point = models.run([node], {"x": batch}, {})
    options = {"method": "min_max", "dtype": "uint8", "symmetric": False, "reduce_range": False}
    return {
        "op": "calibrate",
        "like": "onnxruntime",
        "batches": [batch],
        "options": options,
        "expected": {"scale": [scale.item()], "zero_point": [zero_point.item()]},
    }


def _calibrate(draw: Draw) -> Case:
    dtype = draw.cycle(["uint8", "int8", "uint8", "int8", "uint16", "int16", "uint4", "int4"], 2)
    symmetric, reduce_range = draw.cycle([False, True]), draw.chance(0.25)
    low, high = code_range(dtype)
    batches = draw.batches(None, (high - low) >> reduce_range)
    zero_point, scale = quant_utils.compute_data_quant_params(
        np.concatenate(batches), models.element_type(dtype), symmetric, reduce_range
    )
    return {
        "op": "calibrate",
        "like": "onnxruntime-quantizer",
        "batches": batches,
        "options": {
            "method": "min_max",
            "dtype": dtype,
            "symmetric": symmetric,
            "reduce_range": reduce_range,
        },
        "expected": {"scale": [float(scale)], "zero_point": [int(zero_point)]},
    }


def _sigmoid(draw: Draw) -> Case:
    dtype = draw.cycle(["uint8", "uint8", "int8"])
    x = draw.sigmoid_input(dtype)
    output = Params.per_tensor(dtype, 1 / 256, code_range(dtype)[0])
    constants = models.operands("x", x.params) | models.operands("y", output)
    node = make_node("QLinearSigmoid", ["x", *constants], ["y"], domain="com.microsoft")
    (y,) = models.run([node], {"x": models.stored(x.codes, dtype)}, constants)
    return {"op": "sigmoid", "like": "onnxruntime", "input": x, "expected": Quantized(y, output)}


def rules() -> list[Rule]:
    return [
        *(Rule(f"QuantizeLinear {name}", partial(_quantize, name), 16) for name in _SCHEMES),
        *(Rule(f"DequantizeLinear {name}", partial(_dequantize, name), 9) for name in _SCHEMES),
        Rule("DynamicQuantizeLinear", _dynamic_quantize, 12),
        Rule("DynamicQuantizeLinear's parameters", _calibrate_as_dynamic, 12),
        Rule("compute_data_quant_params", _calibrate, 48),
        Rule("QLinearSigmoid", _sigmoid, 8),
    ]
