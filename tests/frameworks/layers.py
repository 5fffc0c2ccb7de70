"""Random linear and convolution layers whose outputs land on ties."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .cases import Array, Case, Flat, Params, Quantized, code_range, members
from .draw import Draw, as_float32


@dataclass(frozen=True)
class Geometry:
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)  # top, left, bottom, right
    dilation: tuple[int, int] = (1, 1)
    groups: int = 1


@dataclass(frozen=True)
class Kind:
    """What a framework's layer accepts."""

    op: str  # "linear" or "conv2d"
    per_channel: bool
    input_dtype: str = "uint8"
    weight_dtype: str = "int8"
    bias: str | None = "float"  # or "integer"
    weight_zero_points: str | None = None  # "shared" by the channels, or "any"
    narrow_weights: bool = False  # without -128
    padding: str = "symmetric"  # or "any", or "same" for TensorFlow's SAME and VALID
    groupings: tuple[str, ...] = ("dense", "depthwise", "grouped")
    relu: bool = True
    least_batch: int = 1
    fan_out: bool = True  # a group with one input channel may have several output channels
    doubles: bool = False  # scales need not be float32


@dataclass(frozen=True)
class Layer:
    input: Quantized
    weight: Quantized
    bias: Array | None
    output: Params
    relu: bool
    geometry: Geometry | None

    def case(self, like: str, codes: Array, *, saturate_pairs: bool = False) -> Case:
        is_integer = self.bias is not None and self.bias.dtype == np.int32
        return {
            "op": "conv2d" if self.geometry else "linear",
            "like": like,
            "input": self.input,
            "weight": self.weight,
            "integer_bias" if is_integer else "bias": self.bias,
            "output": self.output,
            "relu": self.relu,
            **(members(self.geometry) if self.geometry else {}),
            "saturate_pairs": saturate_pairs,
            "expected": Flat(codes),
        }


def random_layer(draw: Draw, kind: Kind) -> Layer:
    """Alternates between full-range codes and small ones, which give many more ties."""
    if kind.op == "conv2d":
        input_shape, weight_shape, geometry = _convolution_shapes(draw, kind)
    else:
        # A fixture's bytes go to outputs rather than depth: it is the ties that tell rules apart.
        depth = draw.size(1, 9, 70)
        input_shape = (draw.size(kind.least_batch, 16, 80), depth)
        weight_shape = (draw.size(2, 35, 80), depth)
        geometry = None

    small = draw.cycle([False, True])
    x_params = draw.params(kind.input_dtype, doubles=kind.doubles)
    x = _operand(draw, x_params, input_shape, 12 if small else None)
    w = random_weight(draw, kind, weight_shape, 4 if small else None)
    steer = _simple_multiplier if small else _one_tie_per_channel
    w_scales, y_scale, bias = steer(draw, kind, x, w, _sums(x, w, geometry))
    if not kind.doubles:
        w_scales, y_scale = as_float32(w_scales), float(np.float32(y_scale))

    if kind.bias is None or draw.chance(0.1):
        stored_bias = None
    elif kind.bias == "integer":
        stored_bias = np.rint(bias).astype(np.int32)
    else:
        stored_bias = draw.nudge(bias * x_params.scale * w_scales)
    y_zero_point = code_range(kind.input_dtype)[0] + draw.between(60, 190)
    return Layer(
        input=x,
        weight=Quantized(w.codes, replace(w.params, scale=w_scales)),
        bias=stored_bias,
        output=Params.per_tensor(kind.input_dtype, y_scale, y_zero_point),
        relu=kind.relu and draw.chance(0.25),
        geometry=geometry,
    )


def bias_probe(draw: Draw, x_params: Params, weight: Quantized) -> Layer:
    """A layer whose input is zero and whose outputs show how its float bias was rounded."""
    channels, depth = weight.codes.shape
    units = x_params.scale * weight.params.scale
    bias = draw.nudge((draw.rng.integers(-50, 50, channels) + 0.5) * units)
    # No multiplier is below 1, so each step of the integer bias moves the output.
    y_scale = float(np.float32(units.min()))
    output = Params.per_tensor(x_params.dtype, y_scale, code_range(x_params.dtype)[0] + 127)
    x = Quantized(np.full((1, depth), x_params.only_zero_point), x_params)
    return Layer(x, weight, bias, output, relu=False, geometry=None)


def random_bias(draw: Draw, x: Array, weight: Quantized) -> Array | None:
    """For a dynamic layer: about as large as the products, so that neither hides the other."""
    typical = np.abs(x).max() * weight.params.scale[0] * 100
    return draw.nudge(draw.rng.normal(0, typical, len(weight.codes))) if draw.chance(0.8) else None


def random_weight(
    draw: Draw, kind: Kind, shape: tuple[int, ...], reach: int | None = None
) -> Quantized:
    axis = 0 if kind.per_channel else None
    params = draw.params(kind.weight_dtype, shape, axis, doubles=kind.doubles)
    zero_points = np.full_like(params.zero_point, 128 if kind.weight_dtype == "uint8" else 0)
    if kind.weight_zero_points and draw.chance():
        count = len(zero_points) if kind.weight_zero_points == "any" else 1
        zero_points += draw.rng.integers(-40, 41, count)
    # As in trained layers, the channels' scales are of one order.
    scales = params.scale[0] * draw.rng.uniform(0.5, 1, len(zero_points))
    scales[0] = params.scale[0]
    scales = scales if kind.doubles else as_float32(scales)
    weight = _operand(draw, replace(params, scale=scales, zero_point=zero_points), shape, reach)
    return replace(weight, codes=weight.codes.clip(-127)) if kind.narrow_weights else weight


def _operand(draw: Draw, params: Params, shape: tuple[int, ...], reach: int | None) -> Quantized:
    """Codes within `reach` of the zero point, or anywhere with extra weight on the extremes."""
    if reach is not None:
        return draw.around_zero_point(params, shape, reach)
    low, high = code_range(params.dtype)
    return Quantized(draw.rng.integers(low - 10, high + 11, shape).clip(low, high), params)


def _simple_multiplier(
    draw: Draw, kind: Kind, x: Quantized, w: Quantized, sums: Array
) -> tuple[Array, float, Array]:
    """Weight scales, output scale and bias (in accumulator units) for a multiplier near 1/n."""
    factors = draw.rng.choice([1, 1, 3], len(w.params.scale))
    w_scales = w.params.scale[0] * factors
    divisor = draw.pick([2, 2, 4, 4, 6, 8, 10, 12] if sums.std() < 300 else [6, 8, 10, 12, 14, 16])
    if draw.chance(0.1):
        divisor = draw.pick([2, 4]) * factors[0] / 5  # a multiplier above 1
    # Halves put the rounding of the bias itself on a tie.
    bias = draw.rng.integers(-80, 81, len(sums)) / draw.rng.choice([1, 1, 2], len(sums))
    return w_scales, x.params.only_scale * w.params.scale[0] * divisor, bias


def _one_tie_per_channel(
    draw: Draw, kind: Kind, x: Quantized, w: Quantized, sums: Array
) -> tuple[Array, float, Array]:
    """As above for an arbitrary multiplier, with one sum of each channel moved onto a tie."""
    spread = float(np.sqrt(np.mean(sums**2))) + 100
    w_scales = w.params.scale
    y_scale = x.params.only_scale * w_scales[0] * spread / draw.rng.uniform(20, 70)
    multipliers = x.params.only_scale * w_scales / y_scale
    chosen = sums[np.arange(len(sums)), draw.rng.integers(0, sums.shape[1], len(sums))]
    bias = np.rint(draw.rng.normal(0, spread / 3, len(sums))) * (kind.bias is not None)
    ties = np.floor((chosen + bias) * multipliers) + 0.5
    if kind.bias is not None:
        bias = ties / multipliers - chosen
    if kind.per_channel and kind.bias != "float":
        # An integer bias is too coarse to reach the tie, so the scale goes the rest of the way.
        reached = (chosen + np.rint(bias)) * multipliers
        w_scales = w_scales * ties / np.where(reached * ties > 0.1, reached, ties)
    return w_scales, y_scale, bias


def _sums(x: Quantized, w: Quantized, geometry: Geometry | None) -> Array:
    """One row of exact accumulators for each channel. They only guide the choice of inputs."""
    inputs, weights = x.centred().astype(np.float64), w.centred().astype(np.float64)
    if geometry is None:
        return np.asarray(weights @ inputs.T)
    top, left, bottom, right = geometry.padding
    (stride_h, stride_w), (gap_h, gap_w) = geometry.stride, geometry.dilation
    padded = np.pad(inputs, [(0, 0), (0, 0), (top, bottom), (left, right)])
    span = (_span(weights.shape[2], gap_h), _span(weights.shape[3], gap_w))
    windows = sliding_window_view(padded, span, (2, 3))
    windows = windows[:, :, ::stride_h, ::stride_w, ::gap_h, ::gap_w]
    depth = weights[0].size
    columns = windows.transpose(1, 4, 5, 0, 2, 3).reshape(geometry.groups, depth, -1)
    sums = weights.reshape(geometry.groups, -1, depth) @ columns
    return np.asarray(sums.reshape(len(weights), -1))


def _span(kernel: int, dilation: int) -> int:
    return (kernel - 1) * dilation + 1


def _convolution_shapes(
    draw: Draw, kind: Kind
) -> tuple[tuple[int, ...], tuple[int, ...], Geometry]:
    match draw.cycle(kind.groupings, every=2):
        case "dense":
            groups, inputs, outputs = 1, draw.size(1, 5, 19), draw.size(2, 7, 40)
        case "depthwise":
            groups, inputs, outputs = draw.pick([3, 8]), 1, draw.pick([1, 1, 2])
            groups = draw.pick([groups, 16, 19, 32]) if draw.live else groups
        case _:
            groups, inputs = draw.size(2, 2, 4), draw.size(2, 4, 8)
            outputs = draw.pick([inputs, draw.size(1, 3, 9)])
    if inputs == 1 and not kind.fan_out:
        inputs, outputs = (2, outputs) if groups == 1 else (1, 1)
    kernel = draw.pick([(3, 3), (3, 3), (1, 1), (2, 3), (3, 1), (5, 5) if draw.live else (2, 2)])
    stride = draw.pick([(1, 1), (1, 1), (2, 2), (1, 2), (2, 1)])
    dilation = draw.pick([(1, 1), (1, 1), (1, 1), (2, 2), (2, 1)])
    spans = [_span(k, d) for k, d in zip(kernel, dilation, strict=True)]
    extents = [span + draw.size(0, 2, 16) for span in spans]

    before = after = [draw.pick([span // 2, draw.between(0, span // 2)]) for span in spans]
    if kind.padding == "any":
        after = [draw.between(0, span // 2) for span in spans]
    elif kind.padding == "same":
        totals = [
            max((extent - 1) // step * step + span - extent, 0)
            for extent, step, span in zip(extents, stride, spans, strict=True)
        ]
        totals = totals if draw.chance(0.7) else [0, 0]
        before, after = [total // 2 for total in totals], [(total + 1) // 2 for total in totals]

    geometry = Geometry(stride, (before[0], before[1], after[0], after[1]), dilation, groups)
    batch = max(draw.size(1, 1, 2), kind.least_batch)
    return (batch, groups * inputs, *extents), (groups * outputs, inputs, *kernel), geometry
