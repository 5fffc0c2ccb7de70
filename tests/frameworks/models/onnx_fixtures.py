"""Writes the fixtures onnx_*.onnx."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime import quantization

from . import onnx_files
from .onnx_truth import MADE_WITH, Graph, add_weight, quantized_truth
from .truth import FIXTURES, Run, Truth

_STATIC: dict[str, tuple[tuple[str, str, str], dict[str, Any]]] = {
    "qdq": (("QDQ", "QInt8", "QInt8"), {}),
    "qdq_per_channel": (("QDQ", "QUInt8", "QInt8"), {"per_channel": True, "reduce_range": True}),
    "qoperator": (("QOperator", "QUInt8", "QUInt8"), {}),
    "qoperator_per_channel": (("QOperator", "QUInt8", "QInt8"), {"per_channel": True}),
}


def _path(name: str) -> Path:
    return FIXTURES / f"onnx_{name}.onnx"


def _record_quantized(path: Path, windows: str, *, reduce_range: bool = False) -> None:
    """`windows` is what the quantizer appended to the names of the convolutions."""
    truth = quantized_truth(Graph(path))
    assert len(truth.runs) == 5
    truth.reduce_range = reduce_range
    truth.layers[f"stem{windows}"] |= {"stride": [1, 1], "padding": [1, 1, 1, 1]}
    truth.layers[f"depthwise{windows}"] |= {"stride": [2, 2], "groups": 4}
    truth.layers[f"grouped{windows}"] |= {"dilation": [2, 1], "padding": [2, 0, 0, 1], "groups": 2}
    truth.save(path)


def _record_external() -> None:
    path = _path("external")
    data = path.with_suffix(".data")
    data.unlink(missing_ok=True)  # onnx would append to it
    model = onnx.load(_path("qoperator_per_channel"))
    onnx.save(model, path, save_as_external_data=True, location=data.name, size_threshold=48)
    _record_quantized(path, "_quant")


def _record_float() -> None:
    path = _path("float")
    onnx.save(onnx_files.float_network(), path)
    truth = Truth(MADE_WITH, "onnx", layers={"softmax": {"op": "softmax", "form": "listed"}})
    arrays = Graph(path).arrays
    for layer in ("stem", "depthwise", "grouped", "gemm", "matmul"):
        truth.arrays[f"{layer}.weight"] = arrays[f"{layer}.w"]
        op = "conv2d" if arrays[f"{layer}.w"].ndim == 4 else "linear"
        truth.layers[layer] = {"op": op, "form": "floating"}
    truth.arrays |= {"gemm.bias": arrays["gemm.b"], "matmul.b": arrays["matmul.b"]}
    truth.save(path)


def _record_operators() -> None:
    path = _path("operators")
    onnx.save(onnx_files.separate_operators(), path)
    graph, rng = Graph(path), np.random.default_rng(9)
    truth = Truth(MADE_WITH, "onnx")
    for name in ("odd", "half", "brain", "wide", "precise", "flags"):
        truth.arrays[name] = graph.arrays[name]
    truth.arrays["sums.weight"] = graph.arrays["plain"]
    truth.arrays["window_sums.weight"] = graph.arrays["filter"]
    truth.arrays["to_float.bias"] = graph.arrays["b"]
    add_weight(truth, graph, "fused", ["w", "w_scale", "w_zero_point"])
    add_weight(truth, graph, "weight_only", ["blocks", "blocks_scale", "blocks_zero_point"])
    truth.layers["weight_only"] = {"op": "linear", "form": "listed"}
    truth.layers["to_float"] = {"form": "accumulated", "input": {"zero_point": 131}}

    feeds = {
        "x": rng.normal(0, 1, (3, 6)).astype(np.float32),
        "codes": rng.integers(0, 256, (2, 6), np.uint8),
        "image": rng.integers(0, 256, (1, 2, 4, 5), np.uint8),
    }
    sources = {"sums": "codes", "window_sums": "image", "fused": "x", "half_fused": "x"}
    for layer, source in sources.items():
        form, field = ("dynamic", "values") if source == "x" else ("accumulated", "accumulators")
        truth.layers[layer] = {"form": form}
        output = graph.run(source, feeds[source], layer)
        truth.runs.append(Run(layer, feeds[source], output, result=field))
    truth.save(path)


def record() -> None:
    logging.disable(logging.WARNING)  # the quantizer's advice
    for name, (arguments, options) in _STATIC.items():
        onnx_files.quantize_static(_path(name), *arguments, **options)
        windows = "" if "qdq" in name else "_quant"
        _record_quantized(_path(name), windows, reduce_range="reduce_range" in options)
    quantization.quantize_dynamic(onnx_files.float_network(), _path("dynamic"), per_channel=True)
    _record_quantized(_path("dynamic"), "_quant")
    _record_external()
    _record_float()
    _record_operators()
    logging.disable(logging.NOTSET)
