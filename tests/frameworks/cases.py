"""What a recorded case is made of, and how it is written as JSON."""

import json
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Case = dict[str, Any]


def code_range(dtype: str) -> tuple[int, int]:
    """The lowest and highest code of a type such as "uint4"."""
    count = 1 << int(dtype.removeprefix("u").removeprefix("int"))
    return (0, count - 1) if dtype.startswith("u") else (-count // 2, count // 2 - 1)


@dataclass(frozen=True)
class Params:
    """Scales are float64. Block-wise arrays have ONNX's shape; all others are vectors."""

    dtype: str
    scale: Array
    zero_point: Array
    axis: int | None = None
    block_size: int | None = None
    float_zero_point: bool | None = None
    quant_min: int | None = None
    quant_max: int | None = None

    @staticmethod
    def per_tensor(dtype: str, scale: float, zero_point: int) -> "Params":
        return Params(dtype, np.array([scale], np.float64), np.array([zero_point], np.int64))

    @property
    def only_scale(self) -> float:
        return float(self.scale.item())

    @property
    def only_zero_point(self) -> int:
        return int(self.zero_point.item())

    def spread(self, values: Array, shape: tuple[int, ...]) -> Array:
        """Repeats the scales or zero points so that each element of a tensor has its own."""
        if self.axis is None:
            return np.broadcast_to(values.reshape(()), shape)
        if self.block_size:
            return values.take(np.arange(shape[self.axis]) // self.block_size, self.axis)
        along_axis = [-1 if axis == self.axis else 1 for axis in range(len(shape))]
        return np.broadcast_to(values.reshape(along_axis), shape)


@dataclass(frozen=True)
class Quantized:
    codes: Array
    params: Params

    def centred(self) -> Array:
        """The codes less their zero points."""
        zero_points = self.params.spread(self.params.zero_point, self.codes.shape)
        return np.asarray(self.codes.astype(np.int64) - zero_points)


@dataclass(frozen=True)
class Flat:
    """An array that is written as a bare list, without its shape."""

    values: Array


@dataclass(frozen=True)
class Seeded:
    """A float tensor that is written as the seed of a linear congruential generator."""

    shape: tuple[int, ...]
    seed: int
    amplitude: float

    def values(self) -> Array:
        state = self.seed
        draws = np.empty(self.shape, np.float32)
        for index in range(draws.size):
            state = (state * 1664525 + 1013904223) % 2**32
            draws.flat[index] = (state >> 8) - 2**23
        return draws * np.float32(self.amplitude) / np.float32(2**23)


def members(record: Any) -> Case:
    """A dataclass's fields, not copied."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def to_json(value: Any) -> str:
    """One line of JSON. Members that are None are left out."""
    match value:
        case Flat(values):
            return _numbers(values)
        case np.ndarray():
            return to_json({"shape": value.shape, "values": Flat(value)})
        case Quantized(codes, params):
            return to_json({"shape": codes.shape, "values": Flat(codes), "params": params})
        case Params(scale=scale, zero_point=zero_point):
            return to_json(members(value) | {"scale": Flat(scale), "zero_point": Flat(zero_point)})
        case dict():
            pairs = (f'"{key}":{to_json(item)}' for key, item in value.items() if item is not None)
            return "{" + ",".join(pairs) + "}"
        case list() | tuple():
            return "[" + ",".join(map(to_json, value)) + "]"
        case _ if is_dataclass(value):
            return to_json(members(value))
        case _:
            return json.dumps(value, allow_nan=False)


def _numbers(values: Array) -> str:
    if not np.isfinite(values).all():
        raise ValueError("JSON cannot hold NaN or infinity")
    if values.dtype == np.float32:
        # As a Python float, each value would print with a double's digits.
        return "[" + ",".join(values.ravel().astype(str).tolist()) + "]"
    return json.dumps(values.ravel().tolist(), separators=(",", ":"))
