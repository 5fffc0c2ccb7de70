"""Each operator whose effect on a scale and zero point the reader claims to know."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.ao.nn import quantized
from torch.nn import functional

_Operator = Callable[[Any], Any]
_OPS: Any = torch.ops.quantized
_ONES = torch.ones(4)

# Each takes codes of shape [1, 4, 4, 4].
OPERATORS: dict[str, _Operator] = {
    "alias": torch.ops.aten.alias,
    "channel_shuffle": lambda x: torch.channel_shuffle(x, 2),
    "clone": lambda x: x.clone().detach().contiguous(),
    "expand": lambda x: x.expand(2, 4, 4, 4),
    "narrow": lambda x: x.narrow(1, 1, 2)[:, 0, 1:],
    "permute": lambda x: x.permute(0, 2, 3, 1).transpose(1, 2),
    "pixel_shuffle": lambda x: torch.pixel_unshuffle(torch.pixel_shuffle(x, 2), 4),
    "view": lambda x: x.view(8, 8).t().unsqueeze(0).squeeze().unflatten(0, (2, 4)),
    "chunk": lambda x: x.chunk(2, 1)[1],
    "split": lambda x: x.split(2, 1)[1].split([1, 3], 2)[1].unbind()[0],
    "adaptive_avg_pool1d": lambda x: functional.adaptive_avg_pool1d(x[0], 2),
    "adaptive_avg_pool2d": lambda x: functional.adaptive_avg_pool2d(x, 2),
    "adaptive_avg_pool3d": lambda x: functional.adaptive_avg_pool3d(x[None], 2),
    "avg_pool1d": lambda x: functional.avg_pool1d(x[0], 2),
    "avg_pool2d": lambda x: functional.avg_pool2d(x, 2),
    "avg_pool3d": lambda x: functional.avg_pool3d(x[None], 2),
    "max_pool1d": lambda x: functional.max_pool1d(x[0], 2),
    "max_pool2d": lambda x: functional.max_pool2d(x, 2),
    "max_pool3d": lambda x: functional.max_pool3d(x[None], 2),
    "cat": lambda x: torch.cat([x, torch.sigmoid(x)], 1),
    "clamp": lambda x: x.clamp(-1, 1),
    "hardtanh": functional.hardtanh,
    "mean": lambda x: x.mean([2, 3]),
    "pad": lambda x: functional.pad(functional.pad(x, [1, 1]), [1, 1, 1, 1], "reflect"),
    "relu": torch.relu,
    "relu6": lambda x: _OPS.relu6(functional.relu6(x), False),
    "dropout": lambda x: functional.dropout2d(functional.dropout(x, 0.5, False), 0.5, False),
    "bilinear": lambda x: functional.interpolate(x, scale_factor=2, mode="bilinear"),
    "nearest": lambda x: functional.interpolate(x, scale_factor=2),
    "nearest3d": lambda x: functional.interpolate(x[None], scale_factor=2),
    "sigmoid": torch.sigmoid,
    "hardsigmoid": functional.hardsigmoid,
    "tanh": torch.tanh,
    "add": lambda x: _OPS.add_relu(_OPS.add(x, x, 0.11, 11), x, 0.12, 12),
    "mul": lambda x: _OPS.mul(x, x, 0.13, 13),
    "cat_relu": lambda x: _OPS.cat_relu([x, x], 1, 0.14, 14),
    "matmul": lambda x: _OPS.matmul(x, x, 0.15, 15),
    "softmax": lambda x: _OPS.softmax(x, 1, 0.16, 16),
    "prelu": lambda x: _OPS.prelu(x, x[0, :, 0, 0], 0.17, 17),
    "elu": lambda x: _OPS.elu(x, 0.18, 18, 1.5),
    "celu": lambda x: _OPS.celu(x, 0.19, 19, 1.5),
    "hardswish": lambda x: _OPS.hardswish(x, 0.21, 21),
    "leaky_relu": lambda x: _OPS.leaky_relu(x, 0.1, False, 0.22, 22),
    "instance_norm": lambda x: _OPS.instance_norm(x, _ONES, _ONES, 1e-5, 0.23, 23),
    "layer_norm": lambda x: _OPS.layer_norm(x, [4], _ONES, _ONES, 1e-5, 0.24, 24),
    "group_norm": lambda x: _OPS.group_norm(x, 2, _ONES, _ONES, 1e-5, 0.26, 26),
    "batch_norm": lambda x: _OPS.batch_norm2d(x, _ONES, _ONES, _ONES, _ONES, 1e-5, 0.27, 27),
}


class Probes(nn.Module):
    """Feeds the result of each operator to a Linear of the same name."""

    def __init__(self) -> None:
        super().__init__()
        self.quant = quantized.Quantize(0.03125, 100, torch.quint8)
        lacking = ["max_pool3d"] if torch.backends.quantized.engine == "qnnpack" else []
        names = [name for name in OPERATORS if name not in lacking]
        self.after = nn.ModuleDict({name: quantized.Linear(2, 1) for name in names})

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, ...]:
        codes = self.quant(x)
        return tuple(
            linear(OPERATORS[name](codes).reshape(-1, 2)).dequantize()
            for name, linear in self.after.items()
        )
