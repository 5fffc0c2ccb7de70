"""Seeded graphs of the operators that an engine has for a dtype."""

from .tflite_net import Net
from .tflite_operators import OPERATORS

DTYPES = ("int8", "uint8", "int16", "float32")

_LACKS = {
    "int16": {"argmax", "hard_swish", "relu_n1_to_1", "to_other_byte"},
    "float32": {"quantize", "through_floats", "to_other_byte"},
}
_MICRO_LACKS = {"int16": {"gather", "resize_bilinear"}, "uint8": set(OPERATORS)}


def operators_of(engine: str, dtype: str) -> list[str]:
    lacking = _LACKS.get(dtype, set())
    if engine == "tflite":
        lacking = lacking | _MICRO_LACKS.get(dtype, set()) | {"relu_n1_to_1"}
    return [name for name in OPERATORS if name not in lacking]


def side_by_side(names: list[str], dtype: str, seed: int, shape: tuple[int, ...]) -> Net:
    """Each operator takes the same input."""
    net = Net(dtype, seed)
    image = net.input(shape)
    for name in names:
        OPERATORS[name](net, image)
    return net


def random_graph(names: list[str], dtype: str, seed: int) -> Net:
    """Each of a dozen operators takes one of the last three images."""
    net = Net(dtype, seed)
    images = [
        net.input((net.between(1, 2), net.between(5, 12), net.between(5, 12), net.between(2, 9)))
    ]
    for _ in range(12):
        output = OPERATORS[net.pick(names)](net, net.pick(images[-3:]))
        if (
            len(output.shape) == 4
            and output.dtype == dtype
            and 1 < min(output.shape[1:]) <= max(output.shape) < 50
        ):
            images.append(output)
    return net
