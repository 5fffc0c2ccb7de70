"""A published ONNX model under ONNX Runtime's quantizer, and edits that ONNX Runtime loads."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import numpy_helper
from onnxruntime import quantization

from ..cases import Array
from ..onnx_models import stored
from .onnx_truth import Graph, add_weight, quantized_truth
from .truth import FIXTURES, Outcome, zeropoint

_PUBLISHED = "Xenova/all-MiniLM-L6-v2"

# A fixture, a tensor in it, and the position of the code to set. The code after it gets a flip.
_EDITS = [
    ("onnx_qdq.onnx", "matmul.w_quantized", (1, 2)),
    ("onnx_qoperator_per_channel.onnx", "stem.w_quantized", (1, 2, 0, 1)),
    ("onnx_dynamic.onnx", "matmul.w_quantized", (1, 2)),
    ("onnx_external.onnx", "gemm.w_quantized", (1, 2)),
    ("onnx_operators.onnx", "w", (1, 0)),
    ("onnx_operators.onnx", "filter", (1, 1, 0, 1)),
    ("onnx_operators.onnx", "blocks", (1, 0)),
]


def _run_whole(model: bytes | Path) -> list[Array]:
    """Several runs, since a small change may vanish in the rounding of one."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    running = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    rng = np.random.default_rng(10)
    dtypes = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(int64)": np.int64}
    outputs = []
    for _ in range(16):
        feeds = {}
        for source in running.get_inputs():
            shape = [length if isinstance(length, int) else 3 for length in source.shape]
            is_real = source.type == "tensor(float)"
            values = rng.normal(0, 1, shape) if is_real else rng.integers(0, 2, shape)
            feeds[source.name] = values.astype(dtypes[source.type])
        outputs += running.run(None, feeds)
    return outputs


def _store(graph: Graph, name: str, codes: Array) -> None:
    tensor = graph.tensors[name]
    dtype = onnx.TensorProto.DataType.Name(tensor.data_type)
    tensor.CopyFrom(numpy_helper.from_array(stored(codes, dtype), tensor.name))


def _check_edit(model: Path, name: str, index: tuple[int, ...], outcome: Outcome) -> None:
    """The edited file must be what the onnx package makes of the same edit."""
    graph, edited = Graph(model), model.with_name("edited.onnx")
    codes, following = graph.arrays[name].copy(), (*index[:-1], index[-1] + 1)
    # The far end shows in the output, and its other sign changes the length of a varint.
    codes[index] = codes.max() if codes[index] < codes.mean() else codes.min()
    codes[following] ^= 4
    changes = ["--set", f"{name}{list(index)}={codes[index]}"]
    changes += ["--flip", f"{name}{list(following)}:2"]
    zeropoint("edit", model, "-o", edited, *changes)

    what = f"{name} in {model.name}"
    saved = Graph(edited)
    outcome.compare(what, saved.arrays[name], codes)
    # The same codes may be in another field, or have been in another file.
    for each in (graph, saved):
        _store(each, name, codes)
    if saved.model != graph.model:
        outcome.problems.append(f"{what}: something else changed too")

    outputs = _run_whole(edited)
    for ours, theirs in zip(outputs, _run_whole(graph.model.SerializeToString()), strict=True):
        outcome.compare(f"the output after editing {what}", ours, theirs)
    if all(map(np.array_equal, outputs, _run_whole(model))):
        outcome.problems.append(f"{what}: the output does not show the edit")


def _check_edits(folder: Path) -> Outcome:
    outcome = Outcome("ONNX Runtime loads edited files")
    data = Path(shutil.copy(FIXTURES / "onnx_external.data", folder))
    for fixture, name, index in _EDITS:
        _check_edit(Path(shutil.copy(FIXTURES / fixture, folder)), name, index, outcome)
    if data.read_bytes() != (FIXTURES / data.name).read_bytes():
        outcome.problems.append("the external data file was changed")
    return outcome


def _check_published(folder: Path) -> Iterator[Outcome]:
    subject = f"{_PUBLISHED}, quantized by ONNX Runtime"
    try:
        source = hf_hub_download(_PUBLISHED, "onnx/model.onnx")
    except OSError as error:
        yield Outcome(subject, skipped=f"it cannot be fetched ({type(error).__name__})")
        return
    # The quantizer writes beside its input.
    model = folder / "published.onnx"
    logging.disable(logging.WARNING)  # its advice
    quantization.quantize_dynamic(shutil.copy(source, folder), model, per_channel=True)
    logging.disable(logging.NOTSET)

    graph = Graph(model)
    truth = quantized_truth(graph)
    for node in graph.nodes:
        if node.op_type == "Gather" and node.input[0].endswith("_quantized"):
            stem = node.input[0].removesuffix("_quantized")
            names = [node.input[0], f"{stem}_scale", f"{stem}_zero_point"]
            add_weight(truth, graph, node.name, names)
    # The tensors of no layer are exported under their own names.
    in_layers = {id(array) for array in truth.arrays.values()}
    truth.arrays |= {name: x for name, x in graph.arrays.items() if id(x) not in in_layers}
    yield truth.check(model, subject)

    outcome = Outcome(f"ONNX Runtime loads {_PUBLISHED}, edited")
    first = next(node for node in graph.nodes if node.op_type == "MatMulInteger")
    _check_edit(model, first.input[1], (3, 5), outcome)
    yield outcome


def checks(folder: Path) -> Iterator[Outcome]:
    yield _check_edits(folder)
    yield from _check_published(folder)
