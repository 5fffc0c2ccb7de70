"""Quantized layers under each of PyTorch's engines."""

from functools import partial

import torch

from . import cpu
from .cases import Array, Case, Flat
from .draw import Draw
from .layers import Geometry, Kind, Layer, bias_probe, random_bias, random_layer, random_weight
from .rules import Rule
from .torch_tensors import from_torch, to_torch

ENGINES = ("fbgemm", "x86", "qnnpack", "onednn")


def saturates_pairs(engine: str) -> bool:
    return engine != "qnnpack" and not cpu.has_vnni()


def convolution_engine(engine: str, *, symmetric_weights: bool) -> str | None:
    """The engine that x86 hands a convolution of at most 100 groups to, if it is not fbgemm."""
    return "onednn" if engine == "x86" and cpu.has_vnni() and symmetric_weights else None


def _takes_fbgemm_depthwise_kernel(layer: Layer, geometry: Geometry) -> bool:
    """That kernel has no VNNI form, so it saturates on every CPU."""
    outputs, inputs, height, width = layer.weight.codes.shape
    return (
        inputs == 1
        and geometry.groups % 8 == 0
        and outputs in (geometry.groups, 2 * geometry.groups)
        and (height, width) in ((3, 3), (5, 5))
        and geometry.dilation == (1, 1)
        and set(geometry.padding) == {height // 2}
        and max(geometry.stride) <= 2
    )


def run_layer(engine: str, layer: Layer) -> Array:
    torch.backends.quantized.engine = engine
    ops = torch.ops.quantized
    weight, bias = to_torch(layer.weight), _optional(layer.bias)
    if geometry := layer.geometry:
        padding = geometry.padding[:2]
        packed = ops.conv2d_prepack(
            weight, bias, geometry.stride, padding, geometry.dilation, geometry.groups
        )
        operator = ops.conv2d_relu if layer.relu else ops.conv2d
    else:
        packed = ops.linear_prepack(weight, bias)
        operator = ops.linear_relu if layer.relu else ops.linear
    output = layer.output
    result = operator(to_torch(layer.input), packed, output.only_scale, output.only_zero_point)
    return from_torch(result).codes


def _optional(values: Array | None) -> torch.Tensor | None:
    return None if values is None else torch.from_numpy(values)


def layer_kind(engine: str, op: str, *, per_channel: bool) -> Kind:
    zero_points = None if engine == "onednn" else "any"
    # With one input channel feeding several outputs, oneDNN pairs in ways that vary with the
    # shape. Its results can also be plainly wrong, when the output is one column wide.
    fan_out = (convolution_engine(engine, symmetric_weights=True) or engine) != "onednn"
    return Kind(op, per_channel, weight_zero_points=zero_points, fan_out=fan_out, doubles=True)


def _static_layer(engine: str, kind: Kind, draw: Draw) -> Case:
    layer = random_layer(draw, kind)
    saturate_pairs, conv_like = saturates_pairs(engine), None
    if layer.geometry:
        symmetric = not layer.weight.params.zero_point.any()
        conv_like = convolution_engine(engine, symmetric_weights=symmetric)
        if (conv_like or engine) in ("fbgemm", "x86"):
            saturate_pairs |= _takes_fbgemm_depthwise_kernel(layer, layer.geometry)
    case = layer.case(engine, run_layer(engine, layer), saturate_pairs=saturate_pairs)
    return case | {"conv_like": conv_like}


def _qnnpack_bias(draw: Draw) -> Case:
    kind = layer_kind("qnnpack", "linear", per_channel=draw.cycle([False, True]))
    weight = random_weight(draw, kind, (draw.size(16, 40, 4000), 1))
    layer = bias_probe(draw, draw.params("uint8", doubles=True), weight)
    return layer.case("qnnpack", run_layer("qnnpack", layer))


def _dynamic_linear(engine: str, draw: Draw) -> Case:
    kind = layer_kind(engine, "linear", per_channel=draw.cycle([False, True]))
    reduce_range, relu = draw.cycle([False, True], every=2), draw.chance(0.25)
    depth = draw.size(1, 19, 70)
    levels = 127 if reduce_range and engine != "qnnpack" else 255
    x = draw.dynamic_input((draw.size(1, 4, 40), depth), levels)
    w = random_weight(draw, kind, (draw.size(2, 11, 80), depth))
    bias = random_bias(draw, x, w)

    torch.backends.quantized.engine = engine
    ops = torch.ops.quantized
    operator = ops.linear_relu_dynamic if relu else ops.linear_dynamic
    packed = ops.linear_prepack(to_torch(w), _optional(bias))
    return {
        "op": "dynamic_linear",
        "like": engine,
        "input": x,
        "weight": w,
        "bias": bias,
        "relu": relu,
        "reduce_range": reduce_range,
        "saturate_pairs": saturates_pairs(engine),
        "expected": Flat(operator(torch.from_numpy(x), packed, reduce_range).numpy()),
    }


def _sigmoid(engine: str, draw: Draw) -> Case:
    # qnnpack has no int8 sigmoid of its own.
    dtype = "uint8" if engine == "qnnpack" else draw.cycle(["uint8", "uint8", "int8"])
    tensor = draw.sigmoid_input(dtype)
    torch.backends.quantized.engine = engine
    result = from_torch(torch.sigmoid(to_torch(tensor)))
    return {"op": "sigmoid", "like": engine, "input": tensor, "expected": result}


def _layer_rules(engines: tuple[str, ...]) -> list[Rule]:
    return [
        Rule(
            f"{engine} {op} per {'channel' if per_channel else 'tensor'}",
            partial(_static_layer, engine, layer_kind(engine, op, per_channel=per_channel)),
            8 if op == "linear" else 6,
        )
        for engine in engines
        for op in ("linear", "conv2d")
        for per_channel in (False, True)
    ] + [Rule(f"{name} dynamic linear", partial(_dynamic_linear, name), 4) for name in engines]


def rules() -> list[Rule]:
    sigmoids = [Rule(f"{engine} sigmoid", partial(_sigmoid, engine), 8) for engine in ENGINES]
    return [*_layer_rules(ENGINES), Rule("qnnpack bias", _qnnpack_bias, 10), *sigmoids]


def saturating_rules() -> list[Rule]:
    return _layer_rules(("fbgemm", "x86", "onednn"))


def _in_2_14(rule: Rule, draw: Draw) -> Case:
    case = rule.record(draw)
    engine = "x86-vnni" if case.pop("conv_like", None) else case["like"].replace("x86", "fbgemm")
    return case | {"like": f"{engine}-2.14"}


def rules_of_2_14() -> list[Rule]:
    """The layers whose arithmetic changed between PyTorch 2.10 and 2.14."""
    changed = ("onednn", "x86 conv2d", "fbgemm dynamic", "x86 dynamic")
    return [
        Rule(rule.name, partial(_in_2_14, rule), rule.fixture_cases)
        for rule in _layer_rules(ENGINES)
        if rule.name.startswith(changed)
    ]
