"""Calls the C++ modules of this folder through ctypes."""

import ctypes
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .workload import Product, aligned

BUILD = Path(__file__).resolve().parents[2] / "build" / "peers"


@cache
def module(name: str) -> ctypes.CDLL:
    folder = BUILD.parent / "bench" if name == "networks" else BUILD / "bench" / "peers"
    return ctypes.CDLL(str(folder / f"{name}.so"))


def call(name: str, function: str, result: Any, *arguments: Any) -> Any:
    """Arrays go as pointers, and Python's integers as size_t."""
    native = getattr(module(name), function)
    native.restype = result
    return native(*map(_to_c, arguments))


def _to_c(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, str | Path):
        return os.fsencode(argument)
    return ctypes.c_size_t(argument) if isinstance(argument, int) else argument


class Contender:
    """A C++ object with run(). It keeps the arrays alive that the object points into."""

    def __init__(self, name: str, maker: str, *arguments: Any) -> None:
        self._arguments = arguments
        self._run, self._destroy = module(name).run, module(name).destroy
        self.handle = ctypes.c_void_p(call(name, maker, ctypes.c_void_p, *arguments))

    def __call__(self) -> None:
        self._run(self.handle)

    def __del__(self) -> None:
        self._destroy(self.handle)


class Gemm(Contender):
    def __init__(self, name: str, product: Product, maker: str = "make_gemm", *more: Any) -> None:
        self._product = product
        self.sums: NDArray[np.int32] = aligned(np.zeros_like(product.expected))
        pointers = [array.ctypes.data for array in (product.input, product.weights, self.sums)]
        # The layout of Problem in contender.hpp.
        problem = np.array([*product.size, *pointers], np.uintp)
        super().__init__(name, maker, problem, *more)


class Session(Contender):
    """Runs a model on the tensors of an .npz file."""

    def __init__(
        self,
        model: Path,
        inputs: Path,
        like: str,
        *,
        threads: int = 1,
        saturates: bool = False,
        kernel: str = "",
        is_profiled: bool = False,
    ) -> None:
        super().__init__(
            "networks", "make_session", model, inputs, like, threads, saturates, kernel, is_profiled
        )

    def output(self) -> NDArray[np.float64]:
        """Runs once, and gives the first output, flat."""
        self()
        values = np.empty(call("networks", "first_output", ctypes.c_size_t, self.handle, None))
        call("networks", "first_output", ctypes.c_size_t, self.handle, values)
        return values


def our_kernel(name: str = "ours") -> str:
    return str(call(name, "kernel_name", ctypes.c_char_p).decode())


class Peak:
    """A kernel's instructions alone, doing `operations` each time."""

    _ROUNDS = 100_000

    def __init__(self, kernel: str) -> None:
        self._function = kernel.replace("-", "_")
        self.operations = self()

    def __call__(self) -> float:
        return float(call("peak", self._function, ctypes.c_double, self._ROUNDS))
