"""PyTorch's quantized tensors, in and out."""

from typing import TYPE_CHECKING

import numpy as np

from ._arrays import is_from
from ._errors import Error
from ._native import QuantizedTensor, from_codes, params, unpack_codes

if TYPE_CHECKING:
    import torch


def from_torch(tensor: "torch.Tensor") -> QuantizedTensor:
    """A copy of a quantized tensor of PyTorch's, whose codes can be changed."""
    if not is_from("torch", "Tensor", tensor) or not tensor.is_quantized:
        raise Error(
            "from_torch needs a quantized tensor of PyTorch's: a float one has no scale or zero "
            "point, so use quantize on that"
        )
    import torch

    if tensor.qscheme() == torch.per_tensor_affine:
        given = params(dtype=tensor.dtype, scale=tensor.q_scale(), zero_point=tensor.q_zero_point())
    else:
        given = params(
            dtype=tensor.dtype,
            scale=tensor.q_per_channel_scales(),
            zero_point=tensor.q_per_channel_zero_points(),
            axis=tensor.q_per_channel_axis(),
            float_zero_point=tensor.qscheme() == torch.per_channel_affine_float_qparams,
        )
    if tensor.dtype in (torch.quint4x2, torch.quint2x4):
        return unpack_codes(tensor.int_repr(), tensor.shape, given)
    return from_codes(tensor.int_repr(), given)


def to_torch(tensor: QuantizedTensor) -> "torch.Tensor":
    """A quantized tensor of PyTorch's with the same codes. Narrow ones get a byte each."""
    import torch

    if not isinstance(tensor, QuantizedTensor):
        raise Error("to_torch needs a QuantizedTensor: make one with quantize or from_codes")
    if tensor.block_size:
        raise Error("PyTorch's quantized tensors have no scale for each block")
    if tensor.codes.itemsize == 2:
        raise Error(f"PyTorch's quantized tensors have no {tensor.dtype}")
    codes = torch.from_numpy(from_codes(tensor.codes, tensor).codes)
    if tensor.axis is None:
        if tensor.float_zero_point:
            raise Error("PyTorch has float zero points only per channel")
        return torch._make_per_tensor_quantized_tensor(codes, tensor.scale, tensor.zero_point)
    scales, zero_points = (
        torch.from_numpy(np.array(each, np.float32 if tensor.float_zero_point else None, ndmin=1))
        for each in (tensor.scale, tensor.zero_point)
    )
    axis = tensor.axis % len(tensor.shape)
    return torch._make_per_channel_quantized_tensor(codes, scales, zero_points, axis)
