"""ONNX's operators, each with seeded settings on an image of a Net, and seeded graphs of them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .onnx_net import Edge, Net

type Operator = Callable[[Net, Edge], Edge]

FORMS = (
    ("qdq", "uint8"),
    ("qdq", "int8"),
    ("qoperator", "uint8"),
    ("qoperator", "int8"),
    ("float", "float32"),
)
_LEFT_OUT = Edge("", np.zeros(0))


def _layer(net: Net, kind: str, operands: list[Edge], **attributes: Any) -> Edge:
    """As QDQ, it may have a Relu or a Clip before its QuantizeLinear."""
    if net.form != "qdq" or net.between(0, 2):
        return net.add(kind, operands, **attributes)
    bounds = [net.constant(bound, np.float32) for bound in (0, 6)] if net.coin() else []
    return net.add("Clip" if bounds else "Relu", [net.real(kind, operands, **attributes), *bounds])


def conv(net: Net, x: Edge) -> Edge:
    channels = x.values.shape[1]
    groups = net.pick([1, 1, channels])
    shape = (
        groups * (net.pick([3, 8]) if groups == 1 else 1),
        channels // groups,
        net.between(1, 3),
        net.between(1, 3),
    )
    paddings: list[dict[str, Any]] = [
        {"auto_pad": "SAME_LOWER"},
        {"pads": [1, 2, 1, 1], "dilations": [2, 1]},
        {"pads": [1] * 4},
    ]
    padding = net.pick(paddings)
    return _layer(
        net,
        "Conv",
        [x, *net.weights(x, shape, 0)],
        group=groups,
        strides=[net.between(1, 2), 1],
        **padding,
    )


def _line(net: Net, x: Edge) -> Edge:
    return net.add("Reshape", [x, net.constant([0, 0, -1])])


def conv1d(net: Net, x: Edge) -> Edge:
    line = _line(net, x)
    return net.add(
        "Conv", [line, *net.weights(line, (5, x.values.shape[1], 3), 0)], pads=[2, 1], strides=[2]
    )


def conv_transpose(net: Net, x: Edge) -> Edge:
    weights = net.weights(x, (x.values.shape[1], 4, 3, 2), 1)
    return net.add(
        "ConvTranspose", [x, *weights], strides=[2, 2], pads=[1, 0, 0, 1], output_padding=[1, 0]
    )


def gemm(net: Net, x: Edge) -> Edge:
    rows, transposes = net.add("Flatten", [x], axis=3), net.between(0, 1)
    shape = (x.values.shape[3], 6)[:: -1 if transposes else 1]
    return _layer(net, "Gemm", [rows, *net.weights(rows, shape, 1 - transposes)], transB=transposes)


def matmul(net: Net, x: Edge) -> Edge:
    if net.coin():
        return net.add("MatMul", [x, net.add("Transpose", [x], perm=[0, 1, 3, 2])])
    return net.add("MatMul", [x, net.weights(x, (x.values.shape[3], 6), 1)[0]])


def _other(net: Net, x: Edge) -> Edge:
    """It has the same shape, and a scale of its own."""
    factors = net.constant(net.normal(*x.values.shape[1:]), np.float32)
    return net.quantized(net.real("Mul", [x, factors]))


def _binary(kind: str, net: Net, x: Edge) -> Edge:
    operands = [x, _other(net, x)]
    if not net.between(0, 2):
        operands[1] = net.add("GlobalAveragePool", operands[1:])
    return _layer(net, kind, operands[:: net.pick([1, -1])])


def _pool(kind: str, net: Net, x: Edge) -> Edge:
    side = min(net.between(2, 3), *x.values.shape[2:])
    settings = {"count_include_pad": net.between(0, 1)} if kind == "AveragePool" else {}
    return net.add(
        kind,
        [x],
        kernel_shape=[side, side],
        strides=[net.between(1, 2)] * 2,
        pads=[net.between(0, side // 2)] * 4,
        ceil_mode=net.pick([0, 0, 1]),
        **settings,
    )


def resize(net: Net, x: Edge) -> Edge:
    coordinates = net.pick(["asymmetric", "half_pixel", "align_corners", "pytorch_half_pixel"])
    sizes = net.constant([*x.values.shape[:2], net.between(3, 15), net.between(3, 15)])
    size = [_LEFT_OUT, sizes] if net.coin() else [net.constant([1, 1, 1.5, 2], np.float32)]
    mode = net.pick(["nearest", "linear"]) if net.form == "float" else "nearest"
    rounding = net.pick(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
    return net.add(
        "Resize",
        [x, _LEFT_OUT, *size],
        mode=mode,
        coordinate_transformation_mode=coordinates,
        nearest_mode=rounding,
    )


def reshape_by_sizes(net: Net, x: Edge) -> Edge:
    """To [batch, channels * height, width], which is worked out from the input's shape."""
    shape = net.real("Shape", [x])
    batch, channels, height = (
        net.real("Gather", [shape, net.constant([axis])]) for axis in (0, -3, 2)
    )
    lengths = [batch, net.real("Mul", [channels, height]), net.constant([-1])]
    return net.add("Reshape", [x, net.real("Concat", lengths, axis=0)])


def dynamic(net: Net, x: Edge) -> Edge:
    """As ONNX Runtime's dynamic quantizer writes a MatMul or a Conv."""
    zero_point = net.node("DynamicQuantizeLinear", [x.name], 3)
    codes, scale = (zero_point[:-1] + place for place in "01")
    kind, shape = net.pick(
        [("MatMulInteger", (x.values.shape[3], 5)), ("ConvInteger", (4, x.values.shape[1], 2, 2))]
    )
    dtype = np.int8 if kind == "MatMulInteger" and net.coin() else np.uint8
    weight = net.constant(net.rng.integers(0, 256, shape).astype(dtype), dtype)
    sums = net.node(
        kind, [codes, weight.name, zero_point, net.constant(net.between(0, 100), dtype).name]
    )
    product = net.node("Mul", [scale, net.constant(0.004, np.float32).name])
    real = net.node("Mul", [net.node("Cast", [sums], to=1), product])
    return net.real("Identity", [Edge(real, np.zeros(1, np.float32))])


def _plain(kind: str, *constants: Any, **attributes: Any) -> Operator:
    def add(net: Net, x: Edge) -> Edge:
        typed = (
            net.constant(it, np.float32 if isinstance(it, float) else np.int64) for it in constants
        )
        return net.add(kind, [x, *typed], **attributes)

    return add


def _norm(kind: str, axis: int, count: int, net: Net, x: Edge) -> Edge:
    rows = np.abs(net.normal(count, x.values.shape[axis]))
    return net.add(kind, [x, *(net.constant(row, np.float32) for row in rows)])


OPERATORS: dict[str, Operator] = {
    "conv": conv,
    "conv1d": conv1d,
    "conv_transpose": conv_transpose,
    "gemm": gemm,
    "matmul": matmul,
    "dynamic": dynamic,
    "add": partial(_binary, "Add"),
    "sub": partial(_binary, "Sub"),
    "mul": partial(_binary, "Mul"),
    "concat": lambda net, x: net.add("Concat", [x, _other(net, x)], axis=net.pick([1, -1])),
    "average_pool": partial(_pool, "AveragePool"),
    "max_pool": partial(_pool, "MaxPool"),
    "global_average_pool": _plain("GlobalAveragePool"),
    "global_max_pool": _plain("GlobalMaxPool"),
    "mean": _plain("ReduceMean", [2, 3], keepdims=0),
    "relu": _plain("Relu"),
    "clip": _plain("Clip", -1.0, 2.0),
    "leaky_relu": _plain("LeakyRelu", alpha=0.25),
    "sigmoid": _plain("Sigmoid"),
    "tanh": _plain("Tanh"),
    "hard_sigmoid": _plain("HardSigmoid", alpha=1 / 6),
    "hard_swish": _plain("HardSwish"),
    "softmax": lambda net, x: net.add("Softmax", [x], axis=net.pick([1, -1])),
    "resize": resize,
    "pad": _plain("Pad", [0, 0, 1, 0, 0, 0, 2, 1]),
    "slice": _plain("Slice", [1, -1], [2**63 - 1, 0], [2, -1], [1, -1]),
    "split": _plain("Split", count=2, axis=2, num_outputs=2),
    "transpose": _plain("Transpose", perm=[0, 1, 3, 2]),
    "squeeze": lambda net, x: _plain("Squeeze", [-1])(net, _plain("Unsqueeze", [0, -1])(net, x)),
    "reshape": reshape_by_sizes,
    "argmax": _plain("ArgMax", axis=1),
}

FLOAT_OPERATORS: dict[str, Operator] = {
    "div": _plain("Div", 0.3),
    "pow": _plain("Pow", 2.0),
    "erf": _plain("Erf"),
    "gelu": _plain("Gelu"),
    "smooth": lambda net, x: net.add("Log", [net.add("Sqrt", [net.add("Exp", [x])])]),
    "log_softmax": _plain("LogSoftmax", axis=1),
    "sum": _plain("ReduceSum", [1]),
    "expand": _plain("Expand", [2, 1, 1, 1, 1]),
    "cast": _plain("Cast", to=6),
    "batch_norm": partial(_norm, "BatchNormalization", 1, 4),
    "layer_norm": partial(_norm, "LayerNormalization", -1, 2),
}


def operators_of(form: str) -> dict[str, Operator]:
    return OPERATORS | FLOAT_OPERATORS if form == "float" else OPERATORS


def side_by_side(
    form: str, dtype: str, seed: int, shape: tuple[int, ...], only: list[str] | None = None
) -> Net:
    """Each operator takes the same input, quantized for it alone."""
    net = Net(form, dtype, seed)
    net.input(*shape)
    for name in only or operators_of(form):
        operators_of(form)[name](net, net.quantized(Edge("x", net.inputs[0])))
    return net


def random_graph(form: str, dtype: str, seed: int) -> Net:
    """Each of a dozen operators takes one of the last two images."""
    net = Net(form, dtype, seed)
    images = [
        net.input(net.between(1, 2), net.between(2, 17), net.between(5, 12), net.between(5, 12))
    ]
    for _ in range(12):
        output = net.pick(list(OPERATORS.values()))(net, net.pick(images[-2:]))
        shape = output.values.shape
        if output.codes and len(shape) == 4 and min(shape[2:]) > 2 and max(shape) < 50:
            images.append(output)
    return net
