"""PyTorch's operators, each with seeded settings, on an image of a Net."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.ao.nn import quantized
from torch.ao.nn.intrinsic import quantized as fused
from torch.nn import functional

from .torch_net import Net, Step

type Operator = Callable[[Net, int], int]

_OPS = torch.ops.quantized


def _with_weights(net: Net, x: int, kind: Any, twin: Any, *args: Any, **settings: Any) -> int:
    """`twin` is the float module, which gives the weight's shape and the output's range."""
    real = twin(*args, **settings)
    is_per_tensor = getattr(real, "transposed", False) or (
        twin is nn.Linear and net.dtype == "int8"
    )
    weight = net.weight(*real.weight.shape, per_channel=net.coin() and not is_per_tensor)
    real.weight.data, real.bias.data = weight.dequantize(), net.normal(len(real.bias))
    if net.dtype == "float32":
        return net.add(real, x)
    layer = kind(*args, **settings)
    layer.set_weight_bias(weight, real.bias.data)
    layer.scale, layer.zero_point = net.grid_of(real(net.real(x)))
    return net.add(layer, x)


def conv2d(net: Net, x: int) -> int:
    channels = net.values[x].shape[1]
    kernel = (net.between(1, 3), net.between(1, 3))
    dilation = net.between(1, 2)
    groups = net.pick([1, 1, *(n for n in (2, 3) if channels % n == 0)])
    return _with_weights(
        net,
        x,
        net.pick([quantized.Conv2d, fused.ConvReLU2d]),
        nn.Conv2d,
        channels,
        groups * net.pick([3, 8, 16]),
        kernel,
        stride=net.pick([1, 1, 2]),
        padding=tuple(side // 2 * dilation for side in kernel),
        dilation=dilation,
        groups=groups,
    )


def depthwise(net: Net, x: int) -> int:
    channels, side = net.values[x].shape[1], net.pick([3, 3, 5])
    return _with_weights(
        net,
        x,
        quantized.Conv2d,
        nn.Conv2d,
        channels,
        channels * net.pick([1, 1, 2, 3]),
        side,
        stride=net.pick([1, 1, 2]),
        padding=side // 2,
        groups=channels,
    )


def conv1d(net: Net, x: int) -> int:
    line = net.add(lambda image: image.flatten(2), x)
    return _with_weights(
        net,
        line,
        net.pick([quantized.Conv1d, fused.ConvReLU1d]),
        nn.Conv1d,
        net.values[x].shape[1],
        5,
        3,
        stride=net.between(1, 2),
        padding=1,
    )


def conv_transpose(net: Net, x: int) -> int:
    channels, stride = net.values[x].shape[1], net.between(1, 2)
    groups = 2 if channels % 2 == 0 and net.coin() else 1
    settings = {
        "stride": stride,
        "padding": net.between(0, 1),
        "output_padding": net.between(0, stride - 1)
        * (torch.backends.quantized.engine != "onednn"),
        "groups": groups,
    }
    if net.between(0, 2):
        return _with_weights(
            net, x, quantized.ConvTranspose2d, nn.ConvTranspose2d, channels, 4, 3, **settings
        )
    line = net.add(lambda image: image.flatten(2), x)
    return _with_weights(
        net, line, quantized.ConvTranspose1d, nn.ConvTranspose1d, channels, 4, 3, **settings
    )


def linear(net: Net, x: int) -> int:
    kind = net.pick([quantized.Linear, fused.LinearReLU])
    return _with_weights(net, x, kind, nn.Linear, net.values[x].shape[-1], 7)


def dynamic_linear(net: Net, x: int) -> int:
    depth = net.values[x].shape[-1]
    layer = quantized.dynamic.Linear(depth, 5)
    layer.set_weight_bias(net.weight(5, depth, per_channel=net.coin()), net.normal(5))
    return net.add(layer, net.add(torch.dequantize, x))


def _other(net: Net, x: int) -> int:
    """A tensor of the same shape with a scale of its own, in either layout."""
    layout = net.pick([torch.preserve_format] * 3 + [torch.contiguous_format, torch.channels_last])
    factors = net.normal(*net.values[x].shape[1:])
    real = net.add(lambda image: image.dequantize() * factors, x)
    real = net.add(lambda image: image.clone(memory_format=layout), real)
    return real if net.dtype == "float32" else net.quantized(real)


def _binary(name: str, broadcasts: bool, net: Net, x: int) -> int:
    operands = [x, _other(net, x)]
    if broadcasts:
        operands[1] = net.add(lambda image: functional.adaptive_avg_pool2d(image, 1), operands[1])
        operands = operands[::-1] if name == "mul" and net.coin() else operands
    if net.dtype == "float32":
        return net.add(getattr(torch, name), *operands)
    grid = net.grid_of(getattr(torch, name)(*map(net.real, operands)))
    kernel = getattr(_OPS, name + net.pick(["", "_relu"]))
    return net.add(lambda a, b: kernel(a, b, *grid), *operands)


def _scalar(name: str, net: Net, x: int) -> int:
    scalar = net.pick([3.0, -0.7, 1 / 6, 9.5, -11.0])
    return net.add(lambda image: getattr(_OPS, name)(image, scalar), x)


def concat(net: Net, x: int) -> int:
    other, axis = _other(net, x), net.pick([1, 1, 1, 2])
    if net.dtype == "float32" or not net.between(0, 3):
        return net.add(lambda a, b: torch.cat([a, b], axis), x, other)
    grid, kernel = net.grid_of(net.real(other)), net.pick([_OPS.cat, _OPS.cat_relu])
    return net.add(lambda a, b: kernel([a, b], axis, *grid), x, other)


def _requantizing(real: Step, kernel: Callable[..., torch.Tensor], net: Net, x: int) -> int:
    if net.dtype == "float32":
        return net.add(real, x)
    grid = net.grid_of(real(net.real(x)))
    return net.add(lambda image: kernel(image, *grid), x)


def batch_norm(net: Net, x: int) -> int:
    gain, offset, mean, spread = net.normal(4, net.values[x].shape[1])
    variance = spread**2 + 0.1
    return _requantizing(
        lambda image: functional.batch_norm(image, mean, variance, gain, offset),
        lambda image, *grid: _OPS.batch_norm2d(image, gain, offset, mean, variance, 1e-5, *grid),
        net,
        x,
    )


def _pool(kind: Step, net: Net, x: int) -> int:
    side = min(net.between(2, 3), *net.values[x].shape[2:])
    settings = {
        "kernel_size": side,
        "stride": net.between(1, 2),
        "padding": net.between(0, side // 2),
        "ceil_mode": not net.between(0, 2),
    }
    if kind is functional.avg_pool2d:
        settings["count_include_pad"] = net.coin()
    return net.add(partial(kind, **settings), x)


def adaptive_pool(net: Net, x: int) -> int:
    size = net.pick([(1, 1), (1, 1), (2, 2), (3, 2)])
    return net.add(lambda image: functional.adaptive_avg_pool2d(image, size), x)


def clamp(net: Net, x: int) -> int:
    kinds: list[Step] = [functional.relu6, partial(functional.hardtanh, min_val=-1.0, max_val=2.0)]
    kind = net.pick(kinds)
    if net.coin():
        return net.add(lambda image: kind(image.clone(), inplace=True), x)
    return net.add(kind, x)


def channel_shuffle(image: torch.Tensor) -> torch.Tensor:
    """As ShuffleNet has it, with arithmetic on sizes."""
    image = torch.cat([image, image], 1)
    batch, channels, height, width = image.size()
    grouped = image.view(batch, 2, channels // 2, height, width)
    return grouped.transpose(1, 2).contiguous().view(batch, channels, height, width)


def _plain(step: Step) -> Operator:
    return lambda net, x: net.add(step, x)


OPERATORS: dict[str, Operator] = {
    "conv2d": conv2d,
    "depthwise": depthwise,
    "conv1d": conv1d,
    "conv_transpose": conv_transpose,
    "linear": linear,
    "dynamic_linear": dynamic_linear,
    "add": partial(_binary, "add", False),
    "mul": partial(_binary, "mul", False),
    "broadcast_add": partial(_binary, "add", True),
    "broadcast_mul": partial(_binary, "mul", True),
    "add_scalar": partial(_scalar, "add_scalar"),
    "mul_scalar": partial(_scalar, "mul_scalar"),
    "concat": concat,
    "hardswish": partial(_requantizing, functional.hardswish, _OPS.hardswish),
    "leaky_relu": partial(
        _requantizing,
        partial(functional.leaky_relu, negative_slope=0.25),
        lambda image, *grid: _OPS.leaky_relu(image, 0.25, False, *grid),
    ),
    "softmax": partial(
        _requantizing,
        partial(torch.softmax, dim=1),
        lambda image, *grid: _OPS.softmax(image, 1, *grid),
    ),
    "batch_norm": batch_norm,
    "relu": _plain(torch.relu),
    "clamp": clamp,
    "hardsigmoid": _plain(functional.hardsigmoid),
    "sigmoid": _plain(torch.sigmoid),
    "tanh": _plain(torch.tanh),
    "max_pool": partial(_pool, functional.max_pool2d),
    "average_pool": partial(_pool, functional.avg_pool2d),
    "adaptive_pool": adaptive_pool,
    "mean": _plain(lambda image: image.mean([2, 3])),
    "upsample": _plain(partial(functional.interpolate, scale_factor=1.5)),
    "pad": _plain(lambda image: functional.pad(image, (1, 0, 2, 1), value=0.5)),
    "channel_shuffle": _plain(channel_shuffle),
    "chunk": _plain(lambda image: torch.cat([image, image], 1).chunk(2, 1)[1]),
    "slice": _plain(lambda image: image[:, :, 1:, ::2]),
    "permute": _plain(lambda image: image.permute(0, 3, 1, 2)),
    "select": _plain(lambda image: image[:, -1].unsqueeze(1)),
}

# These have no kernel on codes.
FLOAT_OPERATORS: dict[str, Operator] = {
    "arithmetic": _plain(lambda image: (1 - image) / (image * 0.5 + 3.25)),
    "gelu": _plain(functional.gelu),
    "silu": _plain(functional.silu),
    "smooth": _plain(lambda image: image.exp().sqrt().log().erf() ** 2),
    "log_softmax": _plain(partial(torch.log_softmax, dim=-1)),
    "layer_norm": lambda net, x: net.add(nn.LayerNorm(net.values[x].shape[-1]), x),
    "matmul": _plain(lambda image: image @ image.transpose(2, 3)),
    "sum": _plain(lambda image: image.sum(1, keepdim=True).squeeze(1)),
    "argmax": _plain(lambda image: image.argmax(1)),
    "expand": _plain(lambda image: image[:, :1].expand(-1, 3, -1, -1)),
    "stack": _plain(lambda image: torch.stack(image.split(1, 2)[:2], 1)),
    "bilinear": _plain(partial(functional.interpolate, size=(7, 4), mode="bilinear")),
}
