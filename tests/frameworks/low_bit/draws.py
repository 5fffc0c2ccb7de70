"""Inputs that find where two implementations of a format part."""

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
ROW = 256


def _with_neighbours(values: Floats, random: np.random.Generator) -> Floats:
    """Moves two thirds of them by one or two units in the last place."""
    steps = random.choice([-2, -1, -1, 0, 0, 0, 1, 1, 2], values.shape).astype(np.int32)
    moved: Floats = (values.view(np.int32) + np.where(values == 0, 0, steps)).view(np.float32)
    return moved


def for_float(dtype: str, count: int, random: np.random.Generator) -> Floats:
    """Its ties and their neighbours, what lies beyond both of its ends, and any float32 at all."""
    kind = np.dtype(getattr(ml_dtypes, dtype, dtype))
    limits = ml_dtypes.finfo(kind)  # type: ignore[no-untyped-call]
    codes = np.arange(2**limits.bits).astype(f"u{kind.itemsize}")
    with np.errstate(all="ignore"):
        levels = codes.view(kind).astype(np.float64)
        levels = np.unique(np.abs(levels[np.isfinite(levels)]))
        beyond = levels[-1] + (levels[-1] - levels[-2]) * np.arange(0.5, 3, 0.25)
        edges = np.concatenate(
            [beyond, np.nextafter(beyond.astype(np.float32), 0), [0, np.inf, np.nan]]
        )
        ties = random.choice((levels[1:] + levels[:-1]) / 2, count // 2).astype(np.float32)
        spread = np.exp(random.uniform(np.log(levels[1] / 4), np.log(levels[-1] * 2), count // 4))
        signed = np.concatenate([_with_neighbours(ties, random), spread])
        signed *= random.choice([-1, 1], signed.size)
        anything = random.integers(0, 2**32, count, np.uint32).view(np.float32)
        anything = anything[~np.isnan(anything)]
        drawn = np.concatenate([edges, -edges, signed, anything])[:count].astype(np.float32)
    return drawn.reshape(-1, ROW)


def for_blocks(count: int, random: np.random.Generator, least_exponent: int = -20) -> Floats:
    """Blocks of weights, of ties, of one sign, of zeros, and with a power of two at their top."""
    blocks = random.standard_normal((count // 64, 64)).astype(np.float32)
    for position, block in enumerate(blocks):
        kind = position % 8
        if kind in (1, 2, 3):
            top = random.choice([6, 7.5, 8, 15, 16, 28, 31, 127, 448])
            low = 0 if position % 3 == 0 else -top
            block[:] = random.integers(4 * low, 4 * top, 64) / 4
            block[::16], block[1::16] = top, low
            if kind == 3:
                block *= np.float32(random.uniform(0.5, 2))
            if kind > 1:
                block[:] = _with_neighbours(block, random)
        elif kind == 4:
            block[:] = np.abs(block) + 1
        elif kind == 5:
            block /= 8
            tops = random.choice([1, 1.5, 1.75, 1.875, 1.9375], 4).astype(np.float32)
            block[::16] = _with_neighbours(tops, random)
        elif kind == 6:
            block[:32] = -0.0 if position % 16 == 6 else 0.0
            block[40] *= 100
        block *= np.float32(2.0 ** random.integers(least_exponent, 4))
    return blocks.reshape(-1, ROW)
