"""Seeded programs of the operators that a PyTorch engine has for a dtype."""

import torch

from ..cpu import has_vnni
from .torch_net import Net
from .torch_operators import FLOAT_OPERATORS, OPERATORS

ENGINES = ("fbgemm", "x86", "onednn", "qnnpack")
_LAYERS = {"conv2d", "depthwise", "conv1d", "conv_transpose", "linear"}


def options_for(engine: str) -> list[str]:
    """For zeropoint, on the CPU that this process sees."""
    if has_vnni():
        return ["--like", "x86-vnni" if engine == "x86" else engine]
    return ["--like", engine, *([] if engine == "qnnpack" else ["--saturate-pairs"])]


def operators_of(engine: str, dtype: str) -> list[str]:
    if dtype == "float32":
        lacking = {"add_scalar", "mul_scalar", "dynamic_linear"}
        return [name for name in OPERATORS | FLOAT_OPERATORS if name not in lacking]
    # XNNPACK, which qint8 goes to, refuses some broadcasts.
    for_int8 = {"broadcast_mul", *({"broadcast_add"} if engine == "qnnpack" else _LAYERS)}
    return [name for name in OPERATORS if dtype != "int8" or name not in for_int8]


def side_by_side(names: list[str], dtype: str, seed: int, shape: tuple[int, ...]) -> Net:
    """Each operator takes the same input, once in each layout."""
    net = Net(dtype, seed)
    image = net.input(*shape)
    channels_last = net.add(lambda x: x.contiguous(memory_format=torch.channels_last), image)
    for name in names:
        for operand in (image, channels_last)[: 1 if dtype == "float32" else 2]:
            (OPERATORS | FLOAT_OPERATORS)[name](net, operand)
    return net


def random_graph(names: list[str], dtype: str, seed: int) -> Net:
    """Each of a dozen operators takes one of the last three images."""
    net = Net(dtype, seed)
    sides = net.between(5, 12), net.between(5, 12)
    images = [net.input(net.between(1, 2), net.pick([3, 8, 13, 16, 40]), *sides)]
    for _ in range(12):
        try:
            output = OPERATORS[net.pick(names)](net, net.pick(images[-3:]))
        except RuntimeError:
            # Some kernels refuse a layout.
            continue
        tensor = net.values[output]
        if (
            tensor.is_quantized
            and tensor.ndim == 4
            and min(tensor.shape[2:]) > 2
            and max(tensor.shape) < 100
        ):
            images.append(output)
    return net
