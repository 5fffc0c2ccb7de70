"""Random inputs that aim at the places where quantization rules differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .cases import Array, Params, Quantized, code_range

# On both sides of the usual vector widths and their unrolled multiples.
_FIXTURE_LENGTHS = (67, 33, 7, 131, 17, 1, 64, 47)


@dataclass(frozen=True)
class Draw:
    """The source of one case's inputs."""

    rng: np.random.Generator
    index: int
    live: bool

    def cycle[T](self, options: Sequence[T], every: int = 1) -> T:
        """Takes the options in turn from case to case, so that a few cases cover them all."""
        return options[self.index // every % len(options)]

    def pick[T](self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def chance(self, probability: float = 0.5) -> bool:
        return self.rng.random() < probability

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high, endpoint=True))

    def size(self, low: int, fixture: int, live: int) -> int:
        return self.between(low, live if self.live else fixture)

    def length(self) -> int:
        return self.between(1, 4099) if self.live else self.pick(_FIXTURE_LENGTHS)

    def shape(self, axis: int | None) -> tuple[int, ...]:
        """A vector, or for per-channel parameters a tensor that has `axis`."""
        if axis is None:
            return (self.length(),)
        rank = self.between(max(axis + 1, 2), 3)
        return (*(self.size(2, 3, 12) for _ in range(rank - 1)), self.size(2, 19, 131))

    def nudge(self, values: Array, ulps: int = 2) -> Array:
        """Rounds to float32, then moves each value but zero by up to `ulps` steps."""
        bits = np.asarray(values, np.float32).view(np.int32)
        steps = self.rng.integers(-ulps, ulps, bits.shape, np.int32, endpoint=True)
        return np.asarray(bits + steps * (values != 0)).view(np.float32)

    def scales(self, shape: int | tuple[int, ...], *, doubles: bool = False) -> Array:
        """Arbitrary scales, some short decimals, and some powers of two, which give exact ties."""
        arbitrary = 10 ** self.rng.uniform(-3.5, 0.5, shape)
        decimal = self.rng.integers(1, 100, shape) / 10 ** self.rng.integers(1, 4, shape)
        binary = 2.0 ** self.rng.integers(-8, 2, shape)
        kind = self.rng.choice(3, shape, p=[0.6, 0.25, 0.15])
        scales = np.choose(kind, [arbitrary, decimal, binary])
        return np.asarray(scales if doubles else as_float32(scales))

    def codes(self, dtype: str, shape: int | tuple[int, ...]) -> Array:
        return self.rng.integers(*code_range(dtype), shape, endpoint=True)

    def params(
        self,
        dtype: str,
        shape: tuple[int, ...] = (),
        axis: int | None = None,
        *,
        block_size: int | None = None,
        doubles: bool = False,
    ) -> Params:
        counts: tuple[int, ...] = (1,) if axis is None else (shape[axis],)
        if axis is not None and block_size:
            counts = (*shape[:axis], -(-shape[axis] // block_size), *shape[axis + 1 :])
        # A full-range int32 zero point would make q - z overflow.
        zero_points = self.codes("int16" if dtype == "int32" else dtype, counts)
        return Params(dtype, self.scales(counts, doubles=doubles), zero_points, axis, block_size)

    def quantized(self, params: Params, shape: tuple[int, ...]) -> Quantized:
        codes = self.codes(params.dtype, shape)
        if params.dtype == "int32":
            codes >>= self.rng.integers(1, 24, shape)
        return Quantized(codes, params)

    def around_zero_point(self, params: Params, shape: tuple[int, ...], reach: int) -> Quantized:
        offsets = self.rng.integers(-reach, reach, shape, endpoint=True)
        codes = params.spread(params.zero_point, shape) + offsets
        return Quantized(codes.clip(*code_range(params.dtype)), params)

    def sigmoid_input(self, dtype: str) -> Quantized:
        """Usually, one of the few distinct inputs has its sigmoid within a few ulp of a tie."""
        shape = (self.between(1, 400) if self.live else self.pick([95, 127, 40]),)
        params = self.params(dtype)
        if self.cycle([False, False, False, True]):
            return self.quantized(params, shape)
        probability = (self.between(0, 255) + 0.5) / 256
        scale = np.abs(np.log([probability / (1 - probability)])) / self.between(1, 8)
        params = replace(params, scale=as_float32(self.nudge(scale)))
        return self.around_zero_point(params, shape, 8)

    def near_ties(self, params: Params, shape: tuple[int, ...]) -> Array:
        """Three in four values lie within 2 ulp of a tie, and about one in ten saturates."""
        low, high = code_range(params.dtype)
        if params.dtype == "int32":
            # Past 2^24, where float32 skips integers, but short of overflow.
            codes = self.rng.choice([-1, 1], shape) * 2 ** self.rng.uniform(0, 30, shape)
        else:
            margin = 1 + (high - low) / 20
            codes = self.rng.uniform(low - margin, high + margin, shape)
            codes *= np.where(self.rng.random(shape) < 0.02, 1000, 1)
        codes = np.where(self.rng.random(shape) < 0.75, np.floor(codes) + 0.5, codes)
        steps = codes - params.spread(params.zero_point, shape)
        return self.nudge(steps * params.spread(params.scale, shape))

    def dynamic_input(self, shape: tuple[int, ...], levels: int) -> Array:
        """Values near the ties of the grid that their own range implies."""
        scale = self.scales(1, doubles=True).item() * self.pick([1] * 9 + [1e-3])
        zero = self.pick([0, levels, *self.rng.uniform(0, levels, 4)])
        if self.chance(0.3):
            zero = self.between(0, levels - 1) + 0.5  # the zero point itself is a tie
        low, high = -zero * scale, (levels - zero) * scale
        ties = (np.floor(self.rng.uniform(low, high, shape) / scale) + 0.5) * scale
        values = np.where(self.rng.random(shape) < 0.75, ties, self.rng.uniform(low, high, shape))
        values = values.clip(low, high)
        ends = self.rng.permutation(values.size)[:2]
        values.flat[ends] = [high, low][: len(ends)]
        return self.nudge(values)

    def batches(self, axis: int | None, levels: int, count: int | None = None) -> list[Array]:
        """Calibration data: two-sided, one-sided, tiny or zero, or with its zero point at a tie."""
        shape = [self.size(1, 6, 100)]
        if axis is not None:
            shape = [self.size(1, 2, 6), self.size(1, 2, 6)]
            shape.insert(axis, self.size(2, 3, 16))
        along_axis = [extent if at == axis else 1 for at, extent in enumerate(shape)]
        width = 10 ** self.rng.uniform(-3, 3, along_axis)
        width *= self.rng.choice([1, 1e-6, 0], along_axis, p=[0.88, 0.08, 0.04])
        tie = (self.rng.integers(0, levels, along_axis) + 0.5) / levels
        anywhere = self.rng.uniform(-1.3, 0.3, along_axis)
        start = np.where(self.rng.random(along_axis) < 0.5, -tie, anywhere)
        # Clipping puts many values on the very ends of the range.
        fractions = self.rng.uniform(-0.3, 1.3, [count or self.between(1, 3), *shape]).clip(0, 1)
        return list(self.nudge((start + fractions) * width + 0.0))


def as_float32(values: Array) -> Array:
    """Doubles that a float32 can hold."""
    return values.astype(np.float32).astype(np.float64)
