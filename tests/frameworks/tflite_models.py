"""Builds one-operator TFLite models and runs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro.python.tflite_micro import runtime as micro

from .cases import Array, Params

type Runner = Callable[[bytes, Array], Array]


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    params: Params | None = None  # None for float32
    constant: Array | None = None


def build(
    operator: str, inputs: Sequence[Tensor | None], output: Tensor, options: Any = None
) -> bytes:
    """A model whose first input is fed at run time. None stands for an omitted input."""
    model = schema.ModelT()
    model.version = 3
    model.buffers = [schema.BufferT()]
    graph = schema.SubGraphT()
    graph.tensors = []
    model.subgraphs = [graph]

    code = schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, operator)
    model.operatorCodes = [code]

    node = schema.OperatorT()
    node.inputs = [_add_tensor(model, tensor) if tensor else -1 for tensor in inputs]
    node.outputs = [_add_tensor(model, output)]
    if options is not None:
        node.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        node.builtinOptions = options
    graph.operators = [node]
    graph.inputs, graph.outputs = node.inputs[:1], node.outputs

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _add_tensor(model: Any, tensor: Tensor) -> int:
    tensors = model.subgraphs[0].tensors
    dtype = tensor.params.dtype if tensor.params else "float32"
    entry = schema.TensorT()
    entry.name = f"tensor{len(tensors)}"
    entry.shape = list(tensor.shape)
    entry.type = getattr(schema.TensorType, dtype.upper())
    if tensor.params:
        entry.quantization = schema.QuantizationParametersT()
        entry.quantization.scale = tensor.params.scale.astype(np.float32)
        entry.quantization.zeroPoint = tensor.params.zero_point.astype(np.int64)
        entry.quantization.quantizedDimension = tensor.params.axis or 0
    if tensor.constant is not None:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(tensor.constant.astype(dtype).tobytes(), np.uint8)
        entry.buffer = len(model.buffers)
        model.buffers.append(buffer)
    tensors.append(entry)
    return len(tensors) - 1


def run_reference(model: bytes, values: Array) -> Array:
    """LiteRT's reference kernels."""
    return _run_litert(model, values, OpResolverType.BUILTIN_REF)


def run_optimized(model: bytes, values: Array) -> Array:
    """LiteRT's own optimized kernels, without the XNNPACK delegate."""
    return _run_litert(model, values, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def run_default(model: bytes, values: Array) -> Array:
    """What LiteRT does unless told otherwise, which is to use the XNNPACK delegate."""
    return _run_litert(model, values, OpResolverType.AUTO)


def run_micro(model: bytes, values: Array) -> Array:
    """TensorFlow Lite Micro's reference kernels."""
    interpreter = micro.Interpreter.from_bytes(model, arena_size=1 << 21)
    dtype = interpreter.get_input_details(0)["dtype"]
    interpreter.set_input(np.ascontiguousarray(values, dtype), 0)
    interpreter.invoke()
    return np.array(interpreter.get_output(0))


def _run_litert(model: bytes, values: Array, resolver: Any) -> Array:
    interpreter = Interpreter(
        model_content=model, experimental_op_resolver_type=resolver, num_threads=1
    )
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.set_tensor(source["index"], np.ascontiguousarray(values, source["dtype"]))
    interpreter.invoke()
    return np.array(interpreter.get_tensor(result["index"]))
