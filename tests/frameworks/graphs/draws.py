"""The seeded choices that the graphs of every framework are made of."""

from collections.abc import Sequence

import numpy as np

from ..cases import Array

type Grid = tuple[float, int]

# Calibrated scales seldom make ties, and so hide a wrong formula.
_ROUND_SCALES = np.outer([1, 1.25, 1.5, 1.6], 2.0 ** np.arange(-40, 12)).ravel()


class Draws:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.is_round = bool(rng.integers(2))

    def between(self, least: int, greatest: int) -> int:
        return int(self.rng.integers(least, greatest, endpoint=True))

    def pick[T](self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def coin(self) -> bool:
        return bool(self.between(0, 1))

    def scale_near(self, scale: float) -> float:
        drawn = scale * 2 ** self.rng.uniform(-1, 1)
        if self.is_round:
            drawn = _ROUND_SCALES[np.abs(np.log(_ROUND_SCALES / drawn)).argmin()]
        return float(np.float32(drawn))

    def grid_for(self, values: Array, dtype: str) -> Grid:
        """About what calibration would choose."""
        low, high = min(float(values.min()), 0), max(float(values.max()), 0.01)
        zero_point = round(255 * low / (low - high))
        return self.scale_near((high - low) / 255), zero_point + int(np.iinfo(dtype).min)
