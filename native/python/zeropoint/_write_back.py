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


def _repacked(packed: Any, weight: Any, bias: Any) -> Any:
    """A convolution's or a Linear's packed parameters, with another weight and bias."""
    import torch

    operators = torch.ops.quantized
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


def _edited(model: Model, name: str, live: Any) -> Any:
    """A copy of a live tensor that is not quantized, with the edits to its bits."""
    import torch

    tensor = model.tensor(name)
    if live is None or tuple(live.shape) != tensor.shape:
        raise Error(f'the module has no tensor "{name}" of the shape {list(tensor.shape)}')
    edited = live.detach().clone()
    bits = edited.view(getattr(torch, f"int{8 * edited.element_size()}"))
    for change in model.changes:
        if name in (change.tensor, *change.shared_with):
            stored = bytes.fromhex(change.new_bits.removeprefix("0x"))
            bits[change.index] = int.from_bytes(stored, signed=True)
    return edited


def _writer(model: Model, module: Any, name: str) -> Callable[[], object]:
    path, _, last = name.rpartition(".")
    # PyTorch keeps a layer's weight and bias packed, in one of three places.
    for place in ("_packed_params._packed_params", "_packed_params", ""):
        holder, _, attribute = f"{path}.{place}".strip(".").rpartition(".")
        packed = _attribute(module, f"{holder}.{attribute}")
        if last in ("weight", "bias") and is_from("torch", "ScriptObject", packed):
            weight, bias = packed.unpack()
            _check_same(model, f"{path}.weight", from_torch(weight))
            bias = bias if bias is None else _edited(model, f"{path}.bias", bias)
            repacked = _repacked(packed, to_torch(model.codes(f"{path}.weight")), bias)
            return partial(setattr, _attribute(module, holder), attribute, repacked)
    live = _attribute(module, name)
    if not is_from("torch", "Tensor", live):
        raise Error(
            f'the module has no tensor "{name}" that can be written: if it is the right module, '
            "save the model and load that in PyTorch"
        )
    if live.is_quantized:
        _check_same(model, name, from_torch(live))
        return partial(live.copy_, to_torch(model.codes(name)))
    return partial(live.detach().copy_, _edited(model, name, live))


def write_back(model: Model, module: "torch.nn.Module") -> list[str]:
    """Writes a model's edits to a module, and gives the tensors' names.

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
