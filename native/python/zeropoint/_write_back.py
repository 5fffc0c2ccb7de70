"""Carries a model's edits over to the live PyTorch module that it was opened from."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _pytorch
from ._arrays import is_from
from ._errors import Error
from ._native import Model, QuantizedTensor
from ._torch_tensors import from_torch, to_torch

if TYPE_CHECKING:
    import torch


def _attribute(owner: Any, path: str) -> Any:
    for name in filter(None, path.split(".")):
        owner = getattr(owner, name, None)
    return owner


def _repacked(packed: Any, weight: Any) -> Any:
    """A convolution's or a Linear's packed parameters, with another weight."""
    import torch

    bias, operators = packed.unpack()[1], torch.ops.quantized
    if not packed._has_method("stride"):
        return operators.linear_prepack(weight, bias)
    sides = "3d" if weight.dim() == 5 else "2d"
    window = [packed.stride(), packed.padding(), packed.dilation(), packed.groups()]
    if packed.transpose():
        window.insert(2, packed.output_padding())
    kind = "conv_transpose" if packed.transpose() else "conv"
    return getattr(operators, f"{kind}{sides}_prepack")(weight, bias, *window)


def _check_same(model: Model, name: str, live: QuantizedTensor) -> None:
    """Apart from the edits, which may have been written before."""
    edited = model.codes(name)
    if live.shape == edited.shape:
        for change in model.changes:
            if name in (change.tensor, *change.shared_with):
                live.codes[change.index] = edited.codes[change.index]
    if not (
        np.array_equal(live.codes, edited.codes)
        and np.array_equal(np.float32(live.scale), np.float32(edited.scale))
        and np.array_equal(live.zero_point, edited.zero_point)
    ):
        raise Error(
            f"the module's \"{name}\" differs from the model's in more than the edits: it is "
            "another module, or has changed since the model was opened"
        )


def _writer(model: Model, module: Any, name: str) -> Callable[[], object]:
    import torch

    codes = model.codes(name)
    path, _, last = name.rpartition(".")
    # PyTorch keeps a layer's weight packed, in one of three places.
    for place in (
        ("_packed_params._packed_params", "_packed_params", "") if last == "weight" else ()
    ):
        holder, _, attribute = f"{path}.{place}".strip(".").rpartition(".")
        packed = _attribute(module, f"{holder}.{attribute}")
        if is_from("torch", "ScriptObject", packed) and packed._has_method("unpack"):
            _check_same(model, name, from_torch(packed.unpack()[0]))
            repacked = _repacked(packed, to_torch(codes))
            return partial(setattr, _attribute(module, holder), attribute, repacked)
    tensor = _attribute(module, name)
    if isinstance(tensor, torch.Tensor) and tuple(tensor.shape) == codes.shape:
        if tensor.is_quantized:
            _check_same(model, name, from_torch(tensor))
            return partial(tensor.copy_, to_torch(codes))
        return partial(tensor.copy_, torch.tensor(codes.codes))
    raise Error(
        f'the module has no tensor "{name}" that can be written: if it is the right module, '
        "save the model and load that in PyTorch"
    )


def write_back(model: Model, module: "torch.nn.Module") -> list[str]:
    """Writes the edits of `set_code` and `flip_bit` to a module, and gives the tensors' names.

    The layers are packed again, for the current `torch.backends.quantized.engine`. If one tensor
    cannot be written, none is.
    """
    if not isinstance(model, Model) or not _pytorch.recognises(module):
        raise Error("write_back takes an open model, and then a PyTorch module")
    changed = (name for change in model.changes for name in (change.tensor, *change.shared_with))
    writers = {name: _writer(model, module, name) for name in dict.fromkeys(changed)}
    for write in writers.values():
        write()
    return list(writers)
