"""The ONNX models that the fixtures are made from."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node
from onnxruntime import quantization

from ..cases import Array
from ..onnx_models import element_type, stored

_INPUT_SHAPE = (1, 3, 6, 6)
_SAME_LOWER = {"auto_pad": "SAME_LOWER"}
_DILATED = {"dilations": [2, 1], "pads": [2, 0, 0, 1]}


def _model(
    nodes: list[onnx.NodeProto],
    inputs: dict[str, tuple[str, tuple[int | str, ...]]],
    outputs: dict[str, str],
    initializers: list[TensorProto],
) -> onnx.ModelProto:
    def info(name: str, dtype: str, shape: Any = None) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, element_type(dtype), shape)

    graph = helper.make_graph(
        nodes,
        "fixture",
        [info(name, *kind) for name, kind in inputs.items()],
        [info(name, dtype) for name, dtype in outputs.items()],
        initializers,
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def float_network() -> onnx.ModelProto:
    """Three kinds of window, a residual sum, a Gemm and a MatMul."""
    rng = np.random.default_rng(5)
    shapes = {
        **{"stem.w": (4, 3, 3, 3), "stem.b": (4,), "depthwise.w": (4, 1, 3, 3)},
        **{"grouped.w": (4, 2, 2, 2), "grouped.b": (4,), "gemm.w": (7, 36), "gemm.b": (7,)},
        **{"matmul.w": (7, 5), "matmul.b": (5,)},
    }
    constants = {name: rng.normal(0, 0.4, shape) for name, shape in shapes.items()}
    constants |= {"zero": np.array(0), "six": np.array(6)}

    def node(op: str, name: str, inputs: str, **attributes: Any) -> onnx.NodeProto:
        return make_node(op, inputs.split(), [f"{name}.y"], name, **attributes)

    nodes = [
        node("Conv", "stem", "x stem.w stem.b", pads=[1, 1, 1, 1]),
        node("Relu", "relu", "stem.y"),
        node("Conv", "depthwise", "relu.y depthwise.w", group=4, strides=[2, 2], **_SAME_LOWER),
        node("Clip", "clip", "depthwise.y zero six"),
        node("Conv", "grouped", "clip.y grouped.w grouped.b", group=2, **_DILATED),
        node("Add", "residual", "grouped.y clip.y"),
        node("Flatten", "flatten", "residual.y"),
        node("Gemm", "gemm", "flatten.y gemm.w gemm.b", transB=1),
        node("Sigmoid", "sigmoid", "gemm.y"),
        node("MatMul", "matmul", "sigmoid.y matmul.w"),
        node("Add", "offset", "matmul.y matmul.b"),
        node("Softmax", "softmax", "offset.y"),
    ]
    initializers = [numpy_helper.from_array(x.astype("f4"), name) for name, x in constants.items()]
    model = _model(nodes, {"x": ("float", _INPUT_SHAPE)}, {"softmax.y": "float"}, initializers)
    return onnx.shape_inference.infer_shapes(model)


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        batches = np.random.default_rng(6).normal(0, 1, (8, *_INPUT_SHAPE)).astype(np.float32)
        self._feeds = ({"x": batch} for batch in batches)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def quantize_static(path: Path, form: str, activations: str, weights: str, **options: Any) -> None:
    """`form` is "QDQ" or "QOperator", and the types are such as "QUInt8"."""
    quantization.quantize_static(
        float_network(),
        path,
        _Calibration(),
        quant_format=quantization.QuantFormat[form],
        activation_type=quantization.QuantType[activations],
        weight_type=quantization.QuantType[weights],
        **options,
    )


def separate_operators() -> onnx.ModelProto:
    """What the quantizer does not write, with data in typed fields and in Constant nodes."""
    rng = np.random.default_rng(7)

    def listed(name: str, dtype: str, values: Any) -> TensorProto:
        array = stored(np.asarray(values), dtype)
        return helper.make_tensor(name, element_type(dtype), array.shape, array.ravel())

    initializers = [
        listed("w", "int8", rng.integers(-128, 128, (6, 3))),
        listed("w_scale", "float", [0.02, 0.03, 0.05]),
        listed("w_zero_point", "int8", [-3, 0, 5]),
        listed("b", "float", [0.5, -1.25, 2]),
        listed("codes_zero_point", "uint8", 131),
        listed("codes_scale", "float", 0.04),
        listed("plain", "uint8", rng.integers(0, 256, (6, 2))),
        listed("filter_zero_point", "uint8", 120),
        listed("blocks", "int4", rng.integers(-8, 8, (6, 3))),
        listed("blocks_scale", "float", rng.uniform(0.1, 1, (2, 3))),
        listed("blocks_zero_point", "int4", rng.integers(-8, 8, (2, 3))),
        listed("odd", "uint4", [15, 0, 7]),
        listed("half", "float16", [1.5, -0.333, 65504]),
        listed("brain", "bfloat16", [1.5, -0.333, 3e38]),
        listed("wide", "int64", [-(2**40), 3]),
        listed("precise", "double", [0.1, -2]),
        listed("flags", "bool", [True, False]),
    ]
    constant_filter = listed("", "uint8", rng.integers(0, 256, (2, 2, 2, 3)))
    weight = ["w", "w_scale", "w_zero_point"]
    to_float = ["codes", "w", "codes_scale", "w_scale", "codes_zero_point", "w_zero_point", "b"]
    window = ["image", "filter", "codes_zero_point", "filter_zero_point"]
    blocks = ["blocks", "blocks_scale", "blocks_zero_point"]
    nodes = [
        make_node("Constant", [], ["filter"], value=constant_filter),
        make_node("MatMulInteger", ["codes", "plain"], ["sums"]),
        make_node("ConvInteger", window, ["window_sums"], auto_pad="SAME_UPPER", strides=[1, 2]),
        make_node("DynamicQuantizeMatMul", ["x", *weight, "b"], ["fused"], domain="com.microsoft"),
        make_node("DynamicQuantizeLinear", ["x"], ["q", "q_scale", "q_zero_point"]),
        make_node(
            "MatMulIntegerToFloat",
            ["q", "w", "q_scale", "w_scale", "q_zero_point", "w_zero_point", "b"],
            ["half_fused"],
            domain="com.microsoft",
        ),
        make_node("MatMulIntegerToFloat", to_float, ["to_float"], domain="com.microsoft"),
        make_node("DequantizeLinear", blocks, ["unblocked"], axis=0, block_size=4),
        make_node("MatMul", ["x", "unblocked"], ["weight_only"]),
    ]
    inputs: dict[str, tuple[str, tuple[int | str, ...]]] = {
        "x": ("float", ("rows", 6)),
        "codes": ("uint8", (2, 6)),
        "image": ("uint8", (1, 2, 4, 5)),
    }
    outputs = dict.fromkeys(["sums", "window_sums"], "int32")
    outputs |= dict.fromkeys(["fused", "half_fused", "to_float", "weight_only"], "float")
    return _model(nodes, inputs, outputs, initializers)
