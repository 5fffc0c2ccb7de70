"""A live `Interpreter` of LiteRT, or of TensorFlow Lite."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import gather
from ._errors import Error
from ._native import Model
from ._runtime import Dump, Engine, Source, outputs_alone


def recognises(live: Any) -> bool:
    return hasattr(live, "allocate_tensors") and hasattr(live, "get_tensor_details")


def source_of(live: Any, example_inputs: Any) -> Source:
    content = getattr(live, "_model_content", None)
    if content is None:
        raise Error(
            "an Interpreter that was made from a path forgets its file: "
            "give that path to open_model, or as model= to compare and dump_of"
        )
    return Source(bytes(content))


def _is_delegated(live: Any) -> bool:
    live.allocate_tensors()
    return any(each["op_name"] == "DELEGATE" for each in live._get_ops_details())


def engine_of(live: Any) -> Engine:
    if _is_delegated(live):
        return Engine("litert")
    note = (
        "The interpreter has no delegate, so its kernels were taken for the reference ones. "
        "Its optimized ones round otherwise, and were not measured."
    )
    return Engine("litert-reference", notes=[note])


def _run(interpreter: Any, inputs: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
        if tuple(details["shape"]) != array.shape:
            interpreter.resize_tensor_input(details["index"], array.shape, strict=True)
    interpreter.allocate_tensors()
    for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]


def _exposing(live: Any, content: bytes) -> tuple[Any, list[int]]:
    """An interpreter like this one that gives every computed tensor, and their indices.

    Asking LiteRT to preserve all tensors would turn XNNPACK off. It preserves outputs anyway.
    """
    import flatbuffers

    module = sys.modules[type(live).__module__]
    schema = importlib.import_module(".schema_py_generated", module.__package__)
    model = schema.ModelT.InitFromPackedBuf(bytearray(content))
    graph = model.subgraphs[0]
    graph.outputs = [int(index) for operator in graph.operators for index in operator.outputs]
    model.signatureDefs = None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    resolvers = module.OpResolverType
    interpreter = module.Interpreter(
        model_content=bytes(builder.Output()),
        experimental_op_resolver_type=resolvers.AUTO
        if _is_delegated(live)
        else resolvers.BUILTIN_REF,
    )
    return interpreter, graph.outputs


def dump_of(live: Any, inputs: Any, model: Model) -> Dump:
    arrays = [array for _, array, _ in gather(inputs, True)]
    if len(arrays) != len(live.get_input_details()):
        raise Error(f"the interpreter has {len(live.get_input_details())} inputs")
    results = _run(live, arrays)
    outputs = {f"output_{position}": each for position, each in enumerate(results)}
    # Its own weights, should `model` have been edited.
    content = getattr(live, "_model_content", None) or model.original_bytes
    exposing, indices = _exposing(live, content)
    tensors = dict(zip(indices, _run(exposing, arrays), strict=True))
    for details, result in zip(live.get_output_details(), results, strict=True):
        if not np.array_equal(tensors.pop(details["index"], result), result, equal_nan=True):
            return outputs_alone(outputs, "a copy that gives every tensor has other outputs")
    return Dump({str(index): each for index, each in tensors.items()} | outputs)
