"""Opens a model from a file, from bytes or from a framework's live object."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from . import _litert, _onnxruntime, _pytorch
from ._arrays import as_bytes, is_from
from ._errors import Error
from ._fields import PackingOptions
from ._native import Model, open_bytes
from ._runtime import Runtime, Source
from ._types import Progress, Tensors

_RUNTIMES: tuple[Runtime, ...] = (_pytorch, _onnxruntime, _litert)


def runtime_of(live: object) -> Runtime | None:
    return next((each for each in _RUNTIMES if each.recognises(live)), None)


def _source_of(given: Any, example_inputs: object) -> Source:
    if example_inputs is not None and not _pytorch.recognises(given):
        raise Error("example_inputs are for tracing a PyTorch module, which this is not")
    if runtime := runtime_of(given):
        return runtime.source_of(given, example_inputs)
    if isinstance(given, str | os.PathLike):
        return Source(Path(given))
    if isinstance(given, bytes | bytearray | memoryview):
        return Source(bytes(given))
    if is_from("torch.export", "ExportedProgram", given):
        return Source(_pytorch.exported(given))
    if is_from("onnx", "ModelProto", given):
        return Source(given.SerializeToString())
    if isinstance(given, Mapping) and any(is_from("torch", "Tensor", x) for x in given.values()):
        return Source(_pytorch.saved(given))
    if hasattr(given, "read") and not hasattr(given, "encoding"):
        return Source(given.read())
    raise Error(
        f"cannot open a {type(given).__name__} as a model: give a path, bytes, a binary file, a "
        "PyTorch module or state dict, an ONNX model or session, or a LiteRT interpreter"
    )


def _read(path: Path) -> bytes:
    """Not mapped, since a notebook may well write the file again while its model is open."""
    if path.is_char_device():
        raise Error(f'cannot read "{path}": it is a device, not a file')
    try:
        return path.read_bytes()
    except OSError as error:
        raise Error(f'cannot read "{path}": {error.strerror}') from error


def open_model(
    source: object,
    example_inputs: Tensors | None = None,
    *,
    external_data: Mapping[str, bytes] | None = None,
    on_progress: Progress | None = None,
    **packing: Unpack[PackingOptions],
) -> Model:
    """Opens a PyTorch, TorchScript, .pt2, ONNX, TFLite, GGUF, safetensors, .npy or .npz model.

    `source` is a path, bytes or an open file, which is read as data and never executed. Or it is a
    live PyTorch module or state dict, ONNX model or session, or LiteRT interpreter, which is
    copied. A module is traced on `example_inputs`, or else scripted.

    An ONNX model's data files, and a GPTQ checkpoint's config.json, are looked for in
    `external_data`, by name, and then beside it.
    """
    found = _source_of(source, example_inputs)
    path = found.content if isinstance(found.content, Path) else None
    folder = path.absolute().parent if path else None
    given = {name: as_bytes(content) for name, content in (external_data or {}).items()}

    def read_external(name: str) -> bytes | str:
        if name in given:
            return given[name]
        if folder is None:
            return f'its data is in another file, "{name}", which external_data does not have'
        # A model may come from anyone, so its names must not lead out of its folder.
        relative = Path(os.path.normpath(name))
        if relative.anchor or ".." in relative.parts:
            return f'its data is in "{name}", which is outside the model\'s folder'
        if not (folder / relative).is_file():
            return f'its data is in the file "{name}", which is not beside the model'
        return _read(folder / relative)

    content = _read(path) if path else as_bytes(found.content)
    try:
        return open_bytes(content, read_external, found.notes, on_progress, packing)
    except Error as error:
        raise (Error(f"{path}: {error}") if path else error) from None


def check_data_files(names: list[str], to: str) -> str:
    """Saving writes a model without its data files. Gives a warning for those that it will lack."""
    beside = {name: Path(to).parent / name for name in names}
    if Path(to) in beside.values():
        raise Error(f'cannot save the model as "{to}": that is its data file')
    return " ".join(
        f'The saved model needs the original\'s data file, "{name}", beside it.'
        for name, path in beside.items()
        if not path.exists()
    )
