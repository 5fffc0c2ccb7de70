"""A trial as a researcher runs one in PyTorch: flip the bit, pack that layer again, and rerun."""

from functools import cache, reduce
from typing import Any

import torch
import zeropoint as zp


@cache
def _layer(module: Any, name: str) -> tuple[Any, Any, torch.Tensor, torch.Tensor]:
    """What holds the packed weights, those, and what is in them, which is unpacked only once."""
    holder = reduce(getattr, name.split(".")[:-1], module)
    if isinstance(holder._packed_params, torch.nn.Module):
        holder = holder._packed_params
    weight, bias = holder._packed_params.unpack()
    return holder, holder._packed_params, weight, bias


def run(module: Any, images: torch.Tensor, trial: zp.ModelTrial) -> torch.Tensor:
    holder, packed, weight, bias = _layer(module, trial.tensor)
    codes = weight.int_repr()
    codes.view(torch.uint8)[trial.index] ^= 1 << (trial.bit or 0)
    faulty = torch._make_per_channel_quantized_tensor(
        codes, weight.q_per_channel_scales(), weight.q_per_channel_zero_points(), 0
    )
    if weight.dim() == 2:
        holder._packed_params = torch.ops.quantized.linear_prepack(faulty, bias)
    else:
        window = packed.stride(), packed.padding(), packed.dilation(), packed.groups()
        holder._packed_params = torch.ops.quantized.conv2d_prepack(faulty, bias, *window)
    with torch.inference_mode():
        output: torch.Tensor = module(images)
    holder._packed_params = packed
    return output
