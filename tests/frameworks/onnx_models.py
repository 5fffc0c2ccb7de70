"""Builds small ONNX graphs and runs them in ONNX Runtime."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from .cases import Array, Params


def element_type(dtype: str) -> int:
    return int(onnx.TensorProto.DataType.Value(dtype.upper()))


def stored(codes: Array, dtype: str) -> Array:
    """Codes in the NumPy type that ONNX uses for `dtype`."""
    return codes.astype(helper.tensor_dtype_to_np_dtype(element_type(dtype)))


def operands(name: str, params: Params) -> dict[str, Array]:
    """The inputs NAME_scale and NAME_zero_point."""
    shape = () if params.axis is None else params.scale.shape
    return {
        f"{name}_scale": params.scale.astype(np.float32).reshape(shape),
        f"{name}_zero_point": stored(params.zero_point, params.dtype).reshape(shape),
    }


def build(
    nodes: Sequence[onnx.NodeProto], inputs: dict[str, Array], constants: dict[str, Array]
) -> onnx.ModelProto:
    """A model whose outputs are those of the last node."""
    graph = helper.make_graph(
        nodes,
        "case",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    # Opset 25 brought the 2-bit types.
    two_bits = any(values.dtype.name.endswith("int2") for values in constants.values())
    opsets = [
        helper.make_opsetid("", 25 if two_bits else 21),
        helper.make_opsetid("com.microsoft", 1),
    ]
    return helper.make_model(graph, opset_imports=opsets, ir_version=13 if two_bits else 10)


def session(model: onnx.ModelProto, *, optimize: bool = False) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers)


def run(
    nodes: Sequence[onnx.NodeProto],
    inputs: dict[str, Array],
    constants: dict[str, Array],
    *,
    optimize: bool = False,
) -> list[Array]:
    feeds = {name: np.ascontiguousarray(values) for name, values in inputs.items()}
    return list(session(build(nodes, feeds, constants), optimize=optimize).run(None, feeds))


def run_packed(model: onnx.ModelProto, inputs: dict[str, Array]) -> Array:
    """The bytes of the first output, for the types that ONNX Runtime cannot hand to NumPy."""
    feeds = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x) for name, x in inputs.items()}
    running = session(model)
    result = running.run_with_ort_values(None, feeds)[0]
    data = ctypes.string_at(result.data_ptr(), result.tensor_size_in_bytes())
    return np.frombuffer(data, np.uint8)


def unpacked(data: Array, dtype: str, shape: Sequence[int]) -> Array:
    """Decodes packed bytes with ONNX's own reader."""
    tensor = onnx.TensorProto(data_type=element_type(dtype), dims=shape, raw_data=data.tobytes())
    return numpy_helper.to_array(tensor).astype(np.int64)
