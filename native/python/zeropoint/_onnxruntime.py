"""A live `onnxruntime.InferenceSession`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import by_key, gather, is_from
from ._errors import Error
from ._fields import Graph
from ._native import Model
from ._runtime import Dump, Engine, Source, outputs_alone, saturates_without

# The numbers of ModelProto.graph, GraphProto.output and ValueInfoProto.name.
_GRAPH, _OUTPUT, _NAME = 7, 12, 1


def recognises(live: Any) -> bool:
    return is_from("onnxruntime", "InferenceSession", live)


def source_of(live: Any, example_inputs: Any) -> Source:
    return Source(live._model_bytes or Path(live._model_path))


def engine_of(live: Any) -> Engine:
    notes = []
    if (provider := live.get_providers()[0]) != "CPUExecutionProvider":
        notes.append(f"The session runs on {provider}, whose arithmetic was not measured.")
    level = live.get_session_options().graph_optimization_level
    if level.name in ("ORT_DISABLE_ALL", "ORT_ENABLE_BASIC"):
        notes.append(f"With {level.name}, QDQ layers run in floats, unlike in a default session.")
    return Engine("onnxruntime", saturates_without("avx512-vnni", "avx-vnni"), notes)


def _field(number: int, content: bytes) -> bytes:
    """The onnx package may not be installed, and protobuf merges a field that is appended."""
    length, size = bytearray(), len(content)
    while size >= 0x80:
        length.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


def _optimized(live: Any, folder: Path) -> Path:
    """Saves the graph as the session has fused it, before any change of layout.

    In a QDQ file, an extra output changes what is fused, and so the result. Here it does not.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = min(
        live.get_session_options().graph_optimization_level,
        onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
        key=int,
    )
    options.optimized_model_filepath = str(folder / "optimized.onnx")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "optimized.data"
    )
    onnxruntime.InferenceSession(source_of(live, None).content, options, live.get_providers())
    return folder / "optimized.onnx"


def _run_exposing(live: Any, path: Path, names: list[str], feeds: Any) -> dict[str, NDArray[Any]]:
    import onnxruntime

    outputs = b"".join(_field(_OUTPUT, _field(_NAME, name.encode())) for name in names)
    with path.open("ab") as file:
        file.write(_field(_GRAPH, outputs))
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = live.get_session_options().graph_optimization_level
    session = onnxruntime.InferenceSession(path, options, live.get_providers())
    given = [each.name for each in session.get_outputs()]
    return dict(zip(given, session.run(None, feeds), strict=True))


def _counterparts(ours: Graph, theirs: Graph) -> dict[str, str]:
    """For our tensors, their names in the optimized graph.

    On x86, ONNX Runtime turns int8 into uint8 under new names, but a fused layer keeps its own.
    """
    kept = {name for node in theirs.nodes for name in node.outputs}
    by_layer = {node.name: node.outputs for node in theirs.nodes}
    signed = {value.name for value in ours.values if value.dtype == "int8"}
    unsigned = {value.name for value in theirs.values if value.dtype == "uint8"}
    names: dict[str, str] = {}
    for node in ours.nodes:
        names |= {
            name: renamed
            for name, renamed in zip(node.outputs, by_layer.get(node.name, []), strict=False)
            if name in signed and renamed in unsigned
        }
        names |= {name: name for name in node.outputs if name in kept}
    return {name: renamed for name, renamed in names.items() if name not in ours.outputs}


def _feeds(live: Any, inputs: Any) -> dict[str, NDArray[Any]]:
    names = [each.name for each in live.get_inputs()]
    if len(by_key(inputs)) != len(names):
        raise Error(f"the session needs a tensor for each of its inputs: {', '.join(names)}")
    aliases = {f"input_{position}": name for position, name in enumerate(names)}
    return {
        aliases.get(key, key) if key and key not in names else key or name: array
        for name, (key, array, _) in zip(names, gather(inputs, True), strict=True)
    }


def dump_of(live: Any, inputs: Any, model: Model) -> Dump:
    from ._models import open_model

    feeds = _feeds(live, inputs)
    results = live.run(None, feeds)
    outputs = {f"output_{position}": each for position, each in enumerate(results)}
    with TemporaryDirectory() as folder:
        path = _optimized(live, Path(folder))
        names = _counterparts(model.graph_as_run(), open_model(path).graph_as_run())
        exposed = _run_exposing(live, path, list(names.values()), feeds)
    for output, result in zip(live.get_outputs(), results, strict=True):
        if not np.array_equal(exposed[output.name], result, equal_nan=True):
            return outputs_alone(outputs, "a copy that gives every tensor has other outputs")
    tensors = {
        name: exposed[name] if name == renamed else (exposed[renamed] ^ 0x80).view(np.int8)
        for name, renamed in names.items()
    }
    return Dump(tensors | outputs)
