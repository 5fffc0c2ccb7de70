"""Six kinds of convolution, against the faster of PyTorch's engines on a channels-last input."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from .model_files import TORCH_ENGINES
from .modules import Contender, our_kernel
from .timing import OURS, Row, Run, rates, require_equal
from .workload import aligned

# Channels, side, filters, kernel, stride and groups. Padding is half the kernel.
_LAYERS = [
    (3, 224, 64, 7, 2, 1),
    (64, 56, 64, 3, 1, 1),
    (256, 14, 256, 3, 1, 1),
    (96, 28, 192, 1, 1, 1),
    (144, 56, 144, 3, 1, 144),
    (576, 14, 576, 3, 1, 576),
]
_ZERO_POINT = 64


def _layer_rows(layer: tuple[int, int, int, int, int, int]) -> Iterator[Row]:
    channels, side, filters, kernel, stride, groups = layer
    random = np.random.default_rng(layer)
    real = random.standard_normal((filters, channels // groups, kernel, kernel), np.float32)
    weights = np.rint(real * (127 / np.abs(real).max(axis=(1, 2, 3), keepdims=True))).astype(
        np.int8
    )
    scales = (
        (random.uniform(0.01, 0.02, filters) / np.sqrt(real[0].size))
        .astype(np.float32)
        .astype(np.float64)
    )
    bias = random.standard_normal(filters, np.float32)
    # PyTorch's usual 7 bits, on which its kernels do not saturate, so the results can be compared.
    codes = random.integers(0, 128, (1, channels, side, side), np.uint8)

    quantized = torch._make_per_tensor_quantized_tensor(torch.from_numpy(codes), 1.0, _ZERO_POINT)
    pixels = quantized.contiguous(memory_format=torch.channels_last)
    weight = torch._make_per_channel_quantized_tensor(
        torch.from_numpy(weights),
        torch.from_numpy(scales),
        torch.zeros(filters, dtype=torch.int64),
        0,
    )

    def peer(engine: str) -> Run:
        torch.backends.quantized.engine = engine
        packed = torch.ops.quantized.conv2d_prepack(
            weight, torch.from_numpy(bias), [stride] * 2, [kernel // 2] * 2, [1, 1], groups
        )
        return lambda: torch.ops.quantized.conv2d.new(pixels, packed, 1.0, _ZERO_POINT)

    peers = {engine: peer(engine) for engine in TORCH_ENGINES}
    theirs: Any = peers["fbgemm"]()
    shape = f"{channels}x{side} to {filters}, {kernel}, {stride}" + (
        ", depthwise" if groups > 1 else ""
    )
    for case, order in (("channels last", (0, 2, 3, 1)), ("channels first", (0, 1, 2, 3))):
        expected = np.ascontiguousarray(theirs.int_repr().numpy().transpose(order))
        output = aligned(np.zeros_like(expected))
        ours = Contender(
            "networks",
            "make_convolution",
            *layer,
            weights,
            scales,
            bias,
            aligned(codes.transpose(order)),
            output,
            case == "channels last",
        )
        ours()
        require_equal(output, expected, f"the convolution {shape}")
        measured = rates({OURS: ours, **peers}, 2 * expected.size * real[0].size)
        yield Row(case, shape, "GOPS", measured, kernel=our_kernel("networks"))


def rows() -> Iterator[Row]:
    for layer in _LAYERS:
        yield from _layer_rows(layer)
