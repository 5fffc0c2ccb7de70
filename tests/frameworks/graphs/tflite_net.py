"""Builds TFLite graphs of one dtype, with seeded scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cases import Array
from ..models.tflite_files import Builder, packed
from .draws import Draws, Grid


@dataclass(frozen=True)
class Edge:
    number: int
    shape: tuple[int, ...]
    dtype: str
    scale: float = 1
    zero_point: int = 0

    @property
    def grid(self) -> Grid:
        return self.scale, self.zero_point


class Net(Draws):
    def __init__(self, dtype: str, seed: int) -> None:
        self.builder = Builder(seed)
        super().__init__(self.builder.rng)
        self.dtype = dtype
        self.inputs: list[Array] = []

    def grid_near(self, scale: float, dtype: str = "") -> Grid:
        middle = {"int8": 0, "uint8": 128}.get(dtype or self.dtype)
        return self.scale_near(scale), 0 if middle is None else middle + self.between(-50, 50)

    def edge(self, shape: Sequence[int], grid: Grid | None, dtype: str = "") -> Edge:
        dtype = dtype or self.dtype
        params = grid if grid and dtype != "float32" else ()
        return Edge(self.builder.tensor(dtype, shape, *params), tuple(shape), dtype, *params)

    def input(self, shape: Sequence[int]) -> Edge:
        """It spans about -6 to 6."""
        edge = self.edge(shape, self.grid_near(0.05 / (256 if self.dtype == "int16" else 1)))
        self.builder.graph.inputs.append(edge.number)
        if self.dtype == "float32":
            self.inputs.append(self.rng.normal(0, 2, shape).astype(np.float32))
        else:
            ends = np.iinfo(self.dtype)
            codes = self.rng.integers(ends.min, ends.max, shape, endpoint=True)
            self.inputs.append(codes.astype(self.dtype))
        return edge

    def sizes(self, values: Any) -> Edge:
        array = np.asarray(values, np.int32)
        return Edge(self.builder.constant("int32", array), array.shape, "int32")

    def add(
        self, name: str, inputs: Sequence[Edge], output: Edge, options: Any = None, *more: Edge
    ) -> Edge:
        numbers = [edge.number for edge in inputs]
        self.builder.operator(name, numbers, output.number, options, *(it.number for it in more))
        return output

    def finish(self) -> bytes:
        """Every tensor that no operator takes is an output."""
        graph = self.builder.graph
        taken = {number for operator in graph.operators for number in operator.inputs}
        graph.outputs = [n for op in graph.operators for n in op.outputs if n not in taken]
        return packed(self.builder.model)
