"""Restates a frozen model's convolutions in the versions that PyTorch reads but does not write."""

import io
import pickle
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np


class _Call:
    """Stands in for whatever the pickle calls. Each name gets a subclass."""

    module: ClassVar[str]
    name: ClassVar[str]
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Call":
        call = super().__new__(cls)
        call.arguments = arguments
        return call

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _global(module: str, name: str) -> type[_Call]:
    return type(name, (_Call,), {"module": module, "name": name})


class _StorageId(tuple[Any, ...]):
    pass


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Call]:
        return _global(module, name)

    def persistent_load(self, pid: Any) -> _StorageId:
        return _StorageId(pid)


def _pickled(value: Any) -> bytes:
    """With the few opcodes that TorchScript's own unpickler knows."""
    match value:
        case None:
            return pickle.NONE
        case bool():
            return pickle.NEWTRUE if value else pickle.NEWFALSE
        case int():
            return pickle.BININT + struct.pack("<i", value)
        case float():
            return pickle.BINFLOAT + struct.pack(">d", value)
        case str():
            return pickle.BINUNICODE + struct.pack("<I", len(value)) + value.encode()
        case _StorageId():
            return _pickled(tuple(value)) + pickle.BINPERSID
        case tuple():
            return pickle.MARK + b"".join(map(_pickled, value)) + pickle.TUPLE
        case list():
            return pickle.EMPTY_LIST + pickle.MARK + b"".join(map(_pickled, value)) + pickle.APPENDS
        case _Call() if value.state is None:
            return _pickled(type(value)) + _pickled(value.arguments) + pickle.REDUCE
        case _Call():
            made = _pickled(type(value)) + pickle.EMPTY_TUPLE + pickle.NEWOBJ
            return made + _pickled(value.state) + pickle.BUILD
    return pickle.GLOBAL + f"{value.module}\n{value.name}\n".encode()


def _restated(state: Any, version: int, archive: zipfile.ZipFile) -> tuple[Any, ...]:
    """From version 2: ("2", [config, weight], [bias])."""
    (config, weight), (bias,) = state[1].arguments[0], state[2].arguments[0]
    storage, _, _, _, *rest = config.arguments

    def tagged(function: str, *arguments: Any) -> _Call:
        return _global("torch.jit._pickle", function)(*arguments)

    def element(position: int) -> Any:
        return type(config)(storage, position, (1,), (1,), *rest)

    if version == 1:
        pairs = (tagged("build_tensorlist", [element(at), element(at + 1)]) for at in (1, 3, 5))
        return (weight, bias, *pairs, element(9))
    entry = next(name for name in archive.namelist() if name.endswith(f"/constants/{storage[2]}"))
    numbers = np.frombuffer(archive.read(entry), "<i2").tolist()
    tensors = tagged("restore_type_tag", [None, weight, bias], "List[Optional[Tensor]]")
    return (3, tagged("build_intlist", numbers), tensors)


def with_conv_version(version: int, path: Path) -> Callable[[str, bytes], bytes]:
    """A change for `rewrite`."""
    archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))

    def change(name: str, content: bytes) -> bytes:
        if name != "constants.pkl":
            return content
        constants = _Unpickler(io.BytesIO(content)).load()
        for constant in constants:
            if constant.name == "Conv2dPackedParamsBase":
                constant.state = _restated(constant.state, version, archive)
        return pickle.PROTO + b"\x02" + _pickled(constants) + pickle.STOP

    return change
