"""Each function adds one operator after an image, with seeded options, and returns its output."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .draws import Grid
from .tflite_net import Edge, Net

_SAME, _VALID = schema.Padding.SAME, schema.Padding.VALID
_FUSED = schema.ActivationFunctionType


def _activation(net: Net) -> int:
    return int(net.pick([_FUSED.NONE, _FUSED.NONE, _FUSED.RELU, _FUSED.RELU6, _FUSED.RELU_N1_TO_1]))


def _window(net: Net, x: Edge, dilation: int = 1) -> tuple[int, list[int], list[int], list[int]]:
    """The padding, and the height and width of the kernel, the stride and the output."""
    padding = net.pick([_SAME, _VALID])
    kernel = [net.between(1, min(3, (side - 1) // dilation + 1)) for side in x.shape[1:3]]
    stride = [net.between(1, 2) if dilation == 1 else 1 for _ in range(2)]
    reaches = [1 if padding == _SAME else (side - 1) * dilation + 1 for side in kernel]
    sides = zip(x.shape[1:3], reaches, stride, strict=True)
    return padding, kernel, stride, [(side - reach) // step + 1 for side, reach, step in sides]


def _weighted(net: Net, x: Edge, shape: Sequence[int], axis: int) -> tuple[list[Edge], Grid]:
    """A weight and a bias, and a grid that most outputs fit."""
    builder, outputs = net.builder, shape[axis]
    if net.dtype == "float32":
        numbers = [builder.floats(*shape), builder.floats(outputs)]
        return [Edge(number, (), "float32") for number in numbers], (1, 0)
    is_per_channel = net.dtype != "uint8" and net.pick([False, True, True])
    spread = 60 * np.sqrt(np.prod(shape) / outputs)
    scales = np.array(
        [net.scale_near(1 / spread) for _ in range(outputs if is_per_channel else 1)], np.float32
    )
    if net.dtype == "uint8":
        weight = builder.codes("uint8", shape, scales, net.between(110, 140))
    else:
        weight = builder.codes("int8", shape, scales)
    builder.graph.tensors[weight].quantization.quantizedDimension = axis if is_per_channel else 0
    bias_type = "int64" if net.dtype == "int16" else "int32"
    bias = builder.constant(
        bias_type, net.rng.integers(-999, 999, outputs), scales * np.float32(x.scale)
    )
    return [Edge(weight, (), "int8"), Edge(bias, (), bias_type)], net.grid_near(2 * x.scale)


def conv(net: Net, x: Edge) -> Edge:
    dilation = net.pick([1, 1, 2])
    padding, kernel, (down, across), sides = _window(net, x, dilation)
    outputs = net.between(2, 5)
    constants, grid = _weighted(net, x, (outputs, *kernel, x.shape[3]), 0)
    options = schema.Conv2DOptionsT(padding, across, down, _activation(net), dilation, dilation)
    return net.add(
        "CONV_2D", [x, *constants], net.edge((x.shape[0], *sides, outputs), grid), options
    )


def depthwise(net: Net, x: Edge) -> Edge:
    padding, kernel, (down, across), sides = _window(net, x)
    multiplier = net.between(1, 2)
    outputs = x.shape[3] * multiplier
    constants, grid = _weighted(net, x, (1, *kernel, outputs), 3)
    options = schema.DepthwiseConv2DOptionsT(padding, across, down, multiplier, _activation(net))
    output = net.edge((x.shape[0], *sides, outputs), grid)
    return net.add("DEPTHWISE_CONV_2D", [x, *constants], output, options)


def transpose_conv(net: Net, x: Edge) -> Edge:
    padding, stride = net.pick([_SAME, _VALID]), [net.between(1, 2), net.between(1, 2)]
    kernel = [net.between(step, 4) for step in stride]
    extras = [
        0 if padding == _SAME else side - step for side, step in zip(kernel, stride, strict=True)
    ]
    sides = np.multiply(x.shape[1:3], stride) + extras
    shape = (x.shape[0], *sides.tolist(), net.between(2, 3))
    (weight, bias), grid = _weighted(net, x, (shape[3], *kernel, x.shape[3]), 0)
    options = schema.TransposeConvOptionsT(padding, stride[1], stride[0], _activation(net))
    return net.add(
        "TRANSPOSE_CONV", [net.sizes(shape), weight, x, bias], net.edge(shape, grid), options
    )


def fully_connected(net: Net, x: Edge) -> Edge:
    outputs, keeps = net.between(2, 6), net.pick([False, True])
    constants, grid = _weighted(net, x, (outputs, x.shape[3]), 0)
    shape = (*x.shape[:3], outputs) if keeps else (int(np.prod(x.shape[:3])), outputs)
    options = schema.FullyConnectedOptionsT(_activation(net), keepNumDims=keeps)
    return net.add("FULLY_CONNECTED", [x, *constants], net.edge(shape, grid), options)


def binary(name: str, net: Net, x: Edge) -> Edge:
    other = net.input(net.pick([x.shape, x.shape, x.shape[3:], (*x.shape[:3], 1)]))
    steps = 8192 if net.dtype == "int16" else 48
    scale = x.scale * other.scale * steps if name == "MUL" else x.scale + other.scale
    options = getattr(schema, f"{name.title()}OptionsT")(_activation(net))
    if name != "MUL":
        options.potScaleInt16 = False
    operands = net.pick([[x, other], [other, x]])
    return net.add(name, operands, net.edge(x.shape, net.grid_near(scale)), options)


def residual(net: Net, x: Edge) -> Edge:
    """Two branches of one tensor that meet again."""
    branch = unary("RELU", net, x)
    output = net.edge(x.shape, net.grid_near(2 * x.scale))
    return net.add("ADD", [x, branch], output, schema.AddOptionsT(potScaleInt16=False))


def unary(name: str, net: Net, x: Edge) -> Edge:
    alpha = net.pick([0.1, 0.25, 0.01]) if name == "LEAKY_RELU" else None
    options = schema.LeakyReluOptionsT(alpha) if alpha else None
    return net.add(name, [x], net.edge(x.shape, net.grid_near(x.scale)), options)


def bounded(name: str, net: Net, x: Edge) -> Edge:
    lowest = -128 if net.dtype == "int8" else 0
    grid = (2**-7, lowest + 128) if name == "TANH" else (2**-8, lowest)
    options = schema.SoftmaxOptionsT(net.pick([1.0, 1.0, 0.3])) if name == "SOFTMAX" else None
    return net.add(
        name, [x], net.edge(x.shape, (2**-15, 0) if net.dtype == "int16" else grid), options
    )


def through_floats(net: Net, x: Edge) -> Edge:
    real = net.add("DEQUANTIZE", [x], net.edge(x.shape, None, "float32"))
    return net.add("QUANTIZE", [real], net.edge(x.shape, net.grid_near(2 * x.scale)))


def to_other_byte(net: Net, x: Edge) -> Edge:
    other = "uint8" if net.dtype == "int8" else "int8"
    scale = x.scale * (256 if net.dtype == "int16" else 1)
    there = net.add("QUANTIZE", [x], net.edge(x.shape, net.grid_near(scale, other), other))
    return net.add("QUANTIZE", [there], net.edge(x.shape, net.grid_near(x.scale)))


def pool(name: str, net: Net, x: Edge) -> Edge:
    padding, (height, width), (down, across), sides = _window(net, x)
    options = schema.Pool2DOptionsT(padding, across, down, width, height, _activation(net))
    return net.add(name, [x], net.edge((x.shape[0], *sides, x.shape[3]), x.grid), options)


def mean(net: Net, x: Edge) -> Edge:
    axes, keeps = net.pick([(1, 2), (1, 2), (1,), (3,)]), net.pick([False, True])
    shape = [
        1 if axis in axes else n for axis, n in enumerate(x.shape) if keeps or axis not in axes
    ]
    output = net.edge(shape, net.pick([x.grid, net.grid_near(x.scale / 2)]))
    return net.add("MEAN", [x, net.sizes(axes)], output, schema.ReducerOptionsT(keeps))


def argmax(net: Net, x: Edge) -> Edge:
    axis = net.between(1, 3)
    output = net.edge(np.delete(x.shape, axis).tolist(), None, "int32")
    return net.add(
        "ARG_MAX", [x, net.sizes([axis])], output, schema.ArgMaxOptionsT(schema.TensorType.INT32)
    )


def resize(name: str, net: Net, x: Edge) -> Edge:
    sides = [net.between(1, 2 * side + 1) for side in x.shape[1:3]]
    kind = (
        schema.ResizeBilinearOptionsT
        if name == "RESIZE_BILINEAR"
        else schema.ResizeNearestNeighborOptionsT
    )
    aligns, halves = net.pick([(False, False), (True, False), (False, True)])
    options = kind(alignCorners=aligns, halfPixelCenters=halves)
    return net.add(
        name, [x, net.sizes(sides)], net.edge((x.shape[0], *sides, x.shape[3]), x.grid), options
    )


def concatenation(net: Net, x: Edge) -> Edge:
    axis, parts, grid = net.between(1, 3), [x, x], x.grid
    # Only uint8 may join other scales.
    if net.dtype == "uint8" and net.pick([False, True]):
        parts, grid = [x, net.input(x.shape)], net.grid_near(x.scale)
    shape = np.concatenate([np.zeros(x.shape)] * 2, axis).shape
    return net.add(
        "CONCATENATION", parts, net.edge(shape, grid), schema.ConcatenationOptionsT(axis - 4)
    )


def pad(net: Net, x: Edge) -> Edge:
    pads = np.array([[0, 0], *net.rng.integers(0, 2, (3, 2), endpoint=True)])
    return net.add("PAD", [x, net.sizes(pads)], net.edge((x.shape + pads.sum(1)).tolist(), x.grid))


def transpose(net: Net, x: Edge) -> Edge:
    order = [0, *net.rng.permutation([1, 2, 3])]
    output = net.edge([x.shape[axis] for axis in order], x.grid)
    return net.add("TRANSPOSE", [x, net.sizes(order)], output)


def slice_(net: Net, x: Edge) -> Edge:
    begin = [net.between(0, side // 2) for side in x.shape]
    shape = [net.between(1, side - first) for side, first in zip(x.shape, begin, strict=True)]
    return net.add("SLICE", [x, net.sizes(begin), net.sizes(shape)], net.edge(shape, x.grid))


def strided_slice(net: Net, x: Edge) -> Edge:
    """x[:, -1::-2, k, :99]"""
    column = net.between(-x.shape[2], x.shape[2] - 1)
    bounds = [[0, -1, column, 1], [0, 0, column + 1, 99], [1, -2, 1, 1]]
    options = schema.StridedSliceOptionsT(beginMask=0b1001, endMask=0b0011, shrinkAxisMask=0b0100)
    output = net.edge(np.zeros(x.shape)[:, -1::-2, column].shape, x.grid)
    return net.add("STRIDED_SLICE", [x, *map(net.sizes, bounds)], output, options)


def split(net: Net, x: Edge) -> Edge:
    doubled = net.edge((*x.shape[:3], 2 * x.shape[3]), x.grid)
    net.add("CONCATENATION", [x, x], doubled, schema.ConcatenationOptionsT(3))
    uneven = [net.edge((*x.shape[:3], length), x.grid) for length in (1, 2 * x.shape[3] - 1)]
    operands = [doubled, net.sizes([1, -1]), net.sizes(3)]
    net.add("SPLIT_V", operands, uneven[0], schema.SplitVOptionsT(2), uneven[1])
    halves = [net.edge(x.shape, x.grid) for _ in range(2)]
    net.add("SPLIT", [net.sizes(3), doubled], halves[0], schema.SplitOptionsT(2), halves[1])
    return halves[1]


def gather(net: Net, x: Edge) -> Edge:
    axis = net.between(1, 3)
    indices = net.rng.integers(0, x.shape[axis], 3)
    output = net.edge(np.zeros(x.shape).take(indices, axis).shape, x.grid)
    return net.add("GATHER", [x, net.sizes(indices)], output, schema.GatherOptionsT(axis))


def other_ranks(net: Net, x: Edge) -> Edge:
    rows = (x.shape[0] * x.shape[1], x.shape[2] * x.shape[3])
    flat = net.add("RESHAPE", [x, net.sizes([rows[0], -1])], net.edge(rows, x.grid))
    wide = net.add("EXPAND_DIMS", [flat, net.sizes([-2])], net.edge((rows[0], 1, rows[1]), x.grid))
    narrow = net.add("SQUEEZE", [wide], net.edge(rows, x.grid), schema.SqueezeOptionsT([1]))
    return net.add(
        "PACK", [flat, narrow], net.edge((rows[0], 2, rows[1]), x.grid), schema.PackOptionsT(2, 1)
    )


def computed_shape(net: Net, x: Edge) -> Edge:
    """Keras's Flatten: [shape(x)[0] * 1, -1]."""
    shape = net.add(
        "SHAPE", [x], net.edge([4], None, "int32"), schema.ShapeOptionsT(schema.TensorType.INT32)
    )
    bounds = [net.sizes([number]) for number in (0, 1, 1)]
    batch = net.add(
        "STRIDED_SLICE",
        [shape, *bounds],
        net.edge([1], None, "int32"),
        schema.StridedSliceOptionsT(),
    )
    batch = net.add(
        "MUL", [batch, net.sizes([1])], net.edge([1], None, "int32"), schema.MulOptionsT()
    )
    both = net.add(
        "CONCATENATION",
        [batch, net.sizes([-1])],
        net.edge([2], None, "int32"),
        schema.ConcatenationOptionsT(0),
    )
    return net.add("RESHAPE", [x, both], net.edge((x.shape[0], int(np.prod(x.shape[1:]))), x.grid))


type Addition = Callable[[Net, Edge], Edge]

_FAMILIES: list[tuple[Callable[[str, Net, Edge], Edge], str]] = [
    (binary, "ADD SUB MUL"),
    (unary, "QUANTIZE RELU RELU6 RELU_N1_TO_1 LEAKY_RELU HARD_SWISH"),
    (bounded, "SOFTMAX LOGISTIC TANH"),
    (pool, "AVERAGE_POOL_2D MAX_POOL_2D"),
    (resize, "RESIZE_NEAREST_NEIGHBOR RESIZE_BILINEAR"),
]
_SINGLES: list[Addition] = [
    conv, depthwise, transpose_conv, fully_connected, residual, through_floats, to_other_byte,
    mean, argmax, concatenation, pad, transpose, slice_, strided_slice, split, gather,
    other_ranks, computed_shape,
]  # fmt: skip
OPERATORS: dict[str, Addition] = {
    **{single.__name__.rstrip("_"): single for single in _SINGLES},
    **{name.lower(): partial(add, name) for add, names in _FAMILIES for name in names.split()},
}
