"""Brings what a caller gives into the few forms that the bindings read."""

import os
import reprlib
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._fields import AnyTensor, ParsedTensor
from ._native import Model, Params, QuantizedTensor, from_codes

_READ_AS_THEY_ARE = frozenset(
    map(np.dtype, ["float32", "float64", "uint8", "int8", "uint16", "int16", "int32", "int64"])
)
# Looking a name up here is far quicker than asking NumPy for it.
_NAMES = {key: each.name for each in _READ_AS_THEY_ARE for key in (each, each.type)}


def is_from(package: str, kind: str, value: object) -> bool:
    """Whether it is such an object, without importing a framework that is not in use."""
    return isinstance(value, getattr(sys.modules.get(package), kind, ()))


def _is_quantized(value: Any) -> bool:
    return isinstance(value, QuantizedTensor) or (
        is_from("torch", "Tensor", value) and value.is_quantized
    )


def _numbers_in(given: Any, name: str) -> Any:
    if type(given) in (list, tuple, int) or isinstance(given, np.number):
        return given
    if _is_quantized(given):
        raise Error(
            f"{name} must be plain numbers, but is a quantized tensor: "
            "give its codes, or dequantize it"
        )
    if isinstance(given, str):
        raise Error(f"{name} must be numbers, but is text: read_tensor reads that")
    if is_from("numpy.ma", "MaskedArray", given) and np.ma.is_masked(given):
        raise Error(f"{name} has masked elements: fill them first")
    if isinstance(given, AnyTensor):
        return given.values if given.codes is None else given.codes
    if isinstance(given, ParsedTensor):
        return given.values
    if isinstance(given, bytes):
        return np.frombuffer(given, np.uint8)
    if is_from("torch", "Tensor", given):
        # NumPy has no bfloat16 or float8, and float32 holds each of their values.
        is_narrow = given.is_floating_point() and given.element_size() < 4
        return (given.float() if is_narrow else given).numpy(force=True)
    return given


def as_array(given: object, name: str = "the data") -> NDArray[Any]:
    """Copies only where the dtype or the layout makes it necessary."""
    try:
        array = np.asarray(_numbers_in(given, name), order="C")
    except Error:
        raise
    except (ValueError, TypeError, RuntimeError) as error:
        raise Error(f"{name} is not an array of numbers: {error}") from error
    if array.dtype in _READ_AS_THEY_ARE:
        return array if array.flags.aligned else array.copy()
    # uint64 fits no integer type of ours, but must not turn into real values.
    if array.dtype == np.uint64 and array.max(initial=0) < 2**63:
        return array.astype(np.int64)
    for dtype in (array.dtype.newbyteorder("="), *map(np.dtype, ("u1", "i8", "f4", "f8"))):
        if dtype in _READ_AS_THEY_ARE and np.can_cast(array.dtype, dtype):
            return array.astype(dtype)
    raise Error(
        f"{name} must be real numbers, but {reprlib.repr(given)} has the dtype {array.dtype}"
    )


def as_quantized(given: Any) -> QuantizedTensor | None:
    if isinstance(given, QuantizedTensor):
        return given
    if isinstance(given, AnyTensor) and given.params is not None:
        return from_codes(given, given.params)
    if _is_quantized(given):
        from ._torch_tensors import from_torch

        return from_torch(given)
    return None


def as_bytes(content: object) -> bytes:
    if isinstance(content, str):
        return content.encode(errors="replace")
    if isinstance(content, bytes | bytearray | memoryview):
        return bytes(content)
    raise Error(f"the content must be text or bytes, not {reprlib.repr(content)}")


def dtype_name(dtype: Any) -> str | None:
    if isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic)):
        return _NAMES.get(dtype) or np.dtype(dtype).name
    return str(dtype).removeprefix("torch.") if is_from("torch", "dtype", dtype) else None


def by_key(given: Any) -> list[tuple[str, Any]]:
    """The tensors of a dict, a list or a file, or one alone. A key may be empty."""
    if isinstance(given, str | os.PathLike):
        from ._models import open_model

        given = open_model(given)
    if isinstance(given, Model):
        given = given.as_dump()
    if isinstance(given, Mapping):
        return [(str(key), tensor) for key, tensor in given.items()]
    # A list of numbers, or of lists, is one tensor.
    is_several = isinstance(given, list | tuple) and any(
        hasattr(each, "shape") and not np.isscalar(each) for each in given
    )
    return [
        (each.name if isinstance(each, AnyTensor) else "", each)
        for each in (given if is_several else [given])
    ]


def gather(given: object, are_inputs: bool) -> list[tuple[str, NDArray[Any], Params | None]]:
    """Each tensor's key, elements and parameters, for a session's run or its comparison."""
    gathered = []
    for position, (key, tensor) in enumerate(by_key(given)):
        quantized = as_quantized(tensor)
        array = as_array(tensor) if quantized is None else quantized.codes
        # To the core, doubles are pasted numbers that may be codes. Here they are real values.
        if are_inputs and array.dtype == np.float64 and not isinstance(tensor, ParsedTensor):
            array = array.astype(np.float32)
        unnamed = "" if are_inputs else f"output_{position}"
        gathered.append((key or unnamed, array, quantized and quantized.params))
    return gathered
