"""Runs a framework's live model beside ours."""

from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import NDArray

from . import _pytorch
from ._errors import Error
from ._fields import DumpComparison, SessionOptions
from ._models import open_model, runtime_of
from ._native import Model
from ._runtime import Runtime
from ._types import Tensors


def _runtime_and_model(live: object, inputs: Tensors, model: object) -> tuple[Runtime, Model]:
    runtime = runtime_of(live)
    if runtime is None:
        raise Error(
            f"got a {type(live).__name__} where a PyTorch module, an ONNX Runtime session or a "
            "LiteRT interpreter is needed; for a file, use its session's record(x).compare(dump)"
        )
    if model is None:
        model = open_model(live, inputs if runtime is _pytorch else None)
    return runtime, model if isinstance(model, Model) else open_model(model)


def dump_of(live: object, inputs: Tensors, *, model: object = None) -> dict[str, NDArray[Any]]:
    """The tensors of one run of a live model, under the keys that a comparison takes.

    `inputs` must be as the framework wants them. `model` is as for `compare`.
    """
    runtime, opened = _runtime_and_model(live, inputs, model)
    return runtime.dump_of(live, inputs, opened).tensors


def compare(
    live: object, inputs: Tensors, *, model: object = None, **options: Unpack[SessionOptions]
) -> DumpComparison:
    """Finds the first layer in which a live model differs from zeropoint's run of it.

    `live` is a PyTorch module, an ONNX Runtime session or a LiteRT interpreter. Without `like`,
    zeropoint follows the engine that it has on this machine. With `model`, an open one or its
    file, zeropoint runs that in place of a copy of the live one.
    """
    runtime, opened = _runtime_and_model(live, inputs, model)
    engine = runtime.engine_of(live)
    notes = list(engine.notes)
    if options.get("like") is None:
        options["like"] = engine.like
        if engine.saturate_pairs and options.get("saturate_pairs") is None:
            options["saturate_pairs"] = True
            notes.append(
                f"Without VNNI, {engine.like} saturates pairs of products, and so did zeropoint. "
                "With saturate_pairs=False, it shows what that changes."
            )
    recording = opened.session(**options).record(inputs)
    if runtime is not _pytorch and opened.graph is not None:
        # The session has given them the model's own types and shapes.
        count = len(opened.graph.inputs)
        inputs = [replace(recording.tensor(f"input_{each}"), name="") for each in range(count)]
    dump = runtime.dump_of(live, inputs, opened)
    found = recording.compare(dump.tensors)
    return replace(found, notes=[*notes, *dump.notes, *recording.notes, *found.notes])
