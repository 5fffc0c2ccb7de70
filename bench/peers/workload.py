"""The data that every contender gets, and the exact answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Size = tuple[int, int, int]

SIZES: list[Size] = [
    (1, 4096, 4096),
    (128, 768, 3072),
    (1024, 1024, 1024),
    (3136, 576, 64),
    (64, 504, 512),
]


def name_of(size: Size) -> str:
    return "x".join(map(str, size))


def aligned[T: np.generic](array: NDArray[T]) -> NDArray[T]:
    """A copy that starts on a cache line, as the frameworks' own tensors do."""
    block = np.empty(array.nbytes + 64, np.uint8)
    start = -block.ctypes.data % 64
    copy = block[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@dataclass(frozen=True)
class Product:
    size: Size
    input: NDArray[np.uint8]
    weights: NDArray[np.int8]
    expected: NDArray[np.int32]

    @property
    def operations(self) -> int:
        rows, depth, columns = self.size
        return 2 * rows * depth * columns


def product(size: Size, *, uniform: bool = False) -> Product:
    """Uniform bytes times Gaussian weights quantized per channel to ±127, or uniform weights."""
    rows, depth, columns = size
    random = np.random.default_rng(size)
    codes = random.integers(0, 256, (rows, depth), np.uint8)
    if uniform:
        weights = random.integers(-128, 128, (depth, columns), np.int8)
    else:
        real = random.standard_normal((depth, columns), np.float32)
        weights = np.rint(real * (127 / np.abs(real).max(axis=0))).astype(np.int8)
    # Every partial sum is a whole number far below 2^53, so doubles are exact.
    expected = (codes.astype(np.float64) @ weights.astype(np.float64)).astype(np.int32)
    return Product(size, aligned(codes), aligned(weights), expected)


SCALE = 0.02
ZERO_POINT = 128


def gaussian(side: int) -> NDArray[np.float32]:
    return aligned(np.random.default_rng(side).standard_normal((side, side), np.float32))
