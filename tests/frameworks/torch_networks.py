"""Eager-mode post-training static quantization of sequential networks."""

import zlib
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any

import torch
from torch import nn
from torch.ao import quantization

from .cases import Case, Flat, Params, Seeded, members
from .draw import Draw
from .layers import Geometry
from .rules import Rule
from .torch_layers import ENGINES, convolution_engine, saturates_pairs
from .torch_tensors import from_torch


def _seeded(draw: Draw, shape: tuple[int, ...], amplitude: float) -> Seeded:
    return Seeded(shape, draw.between(0, 2**32 - 1), amplitude)


def _weighted(draw: Draw, shape: tuple[int, ...], geometry: Geometry | None = None) -> Case:
    # This gain keeps the activations from fading with depth.
    amplitude = round(4 / prod(shape[1:]) ** 0.5, 3)
    return {
        "kind": "conv2d" if geometry else "linear",
        "weight": _seeded(draw, shape, amplitude),
        "bias": _seeded(draw, shape[:1], 0.25),
        **(members(geometry) if geometry else {}),
    }


def _module(layer: Case) -> nn.Module:
    match layer["kind"]:
        case "relu":
            return nn.ReLU()
        case "sigmoid":
            return nn.Sigmoid()
        case "flatten":
            return nn.Flatten()
        case "max_pool":
            return nn.MaxPool2d(layer["kernel"], layer["stride"])
    outputs, inputs, *kernel = layer["weight"].shape
    module: nn.Linear | nn.Conv2d
    if kernel:
        geometry = (layer["stride"], layer["padding"][:2], layer["dilation"], layer["groups"])
        module = nn.Conv2d(inputs * layer["groups"], outputs, (kernel[0], kernel[1]), *geometry)
    else:
        module = nn.Linear(inputs, outputs)
    module.weight = nn.Parameter(torch.from_numpy(layer["weight"].values()))
    module.bias = nn.Parameter(torch.from_numpy(layer["bias"].values()))
    return module


def _converted(layers: list[Case], qconfig: Any, calibration: list[Seeded]) -> Any:
    model: Any = nn.Sequential(quantization.QuantStub(), *map(_module, layers)).eval()
    for position, (layer, following) in enumerate(pairwise(layers), start=1):
        if "weight" in layer and following["kind"] == "relu":
            quantization.fuse_modules(model, [str(position), str(position + 1)], inplace=True)
    model.qconfig = qconfig
    quantization.prepare(model, inplace=True)
    for batch in calibration:
        model(torch.from_numpy(batch.values()))
    return quantization.convert(model)


def _output_params(module: Any) -> Params:
    return Params.per_tensor("uint8", float(module.scale), int(module.zero_point))


def _describe(module: Any) -> Case:
    weight = from_torch(module.weight())
    return {
        "weight_params": weight.params,
        "weight_crc32": zlib.crc32(weight.codes.tobytes()),
        "output": _output_params(module),
    }


@torch.no_grad()
def _record(
    draw: Draw, engine: str, qconfig: str, layers: list[Case], shape: tuple[int, ...]
) -> Case:
    """`qconfig` names an engine, for its default, or a constant of torch.ao.quantization."""
    torch.backends.quantized.engine = engine
    if qconfig in ENGINES:
        settings = quantization.get_default_qconfig(qconfig)
    else:
        settings = getattr(quantization, qconfig)
    calibration = [_seeded(draw, (8, *shape), 1.0) for _ in range(2)]
    model = _converted(layers, settings, calibration)
    x = _seeded(draw, (256 if draw.live else 8, *shape), 1.0)
    return {
        "op": "network",
        "like": engine,
        "conv_like": convolution_engine(engine, symmetric_weights=True),
        "qconfig": qconfig,
        "saturate_pairs": saturates_pairs(engine),
        "layers": layers,
        "calibration": calibration,
        "input": x,
        "expected": {
            "input": _output_params(model[0]),
            "layers": [_describe(module) for module in model if hasattr(module, "weight")],
            "codes": Flat(from_torch(model(torch.from_numpy(x.values()))).codes),
        },
    }


def _sigmoid_network(draw: Draw) -> Case:
    layers: list[Case] = []
    for inputs, outputs in pairwise([504, 512, 256, 64, 10]):
        layers += [_weighted(draw, (outputs, inputs)), {"kind": "sigmoid"}]
    return _record(draw, "fbgemm", "default_qconfig", layers[:-1], (504,))


def _convolutional_network(engine: str, draw: Draw) -> Case:
    layers: list[Case] = [
        _weighted(draw, (6, 3, 3, 3), Geometry(padding=(1, 1, 1, 1))),
        {"kind": "relu"},
        {"kind": "max_pool", "kernel": (2, 2), "stride": (2, 2)},
        _weighted(draw, (6, 1, 3, 3), Geometry(padding=(1, 1, 1, 1), groups=6)),
        _weighted(draw, (6, 6, 3, 3), Geometry(stride=(2, 2))),
        {"kind": "flatten"},
        {"kind": "relu"},  # not after a layer with weights, so not fused
        _weighted(draw, (16, 24)),
        {"kind": "relu"},
        _weighted(draw, (10, 16)),
    ]
    qconfig = draw.cycle([engine, "default_qconfig", "default_per_channel_qconfig"])
    return _record(draw, engine, qconfig, layers, (3, 10, 10))


def rules() -> list[Rule]:
    return [
        Rule("sigmoid network", _sigmoid_network, 1, live_cases=4),
        *(
            Rule(f"{engine} network", partial(_convolutional_network, engine), 2, live_cases=6)
            for engine in ENGINES
        ),
    ]
