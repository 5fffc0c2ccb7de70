"""Times contenders side by side, and holds the results."""

import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

OURS = "zeropoint"
Run = Callable[[], object]

_ROUNDS = 25
_BATCH_SECONDS = 0.02


@dataclass
class Row:
    case: str
    shape: str
    unit: str
    # Billions of units a second, for each contender.
    rates: dict[str, float]
    # The share of wrong outputs, for the contenders whose outputs were checked.
    wrong: dict[str, float] = field(default_factory=dict)
    kernel: str = ""
    peak: float = 0


def require_equal(actual: NDArray[Any], expected: NDArray[Any], what: str) -> None:
    if not np.array_equal(actual, expected):
        sys.exit(f"zeropoint is not exact: {what}")


def _seconds_each(run: Run, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return (time.perf_counter() - start) / calls


def best_seconds(runs: Mapping[str, Run]) -> dict[str, float]:
    """Each contender's best batch. They take turns, so a busy moment costs them all alike."""
    calls = {}
    for name, run in runs.items():
        run()
        calls[name] = max(1, round(_BATCH_SECONDS / _seconds_each(run, 2)))
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(_ROUNDS):
        for name, run in runs.items():
            run()  # brings its data back into the caches
            best[name] = min(best[name], _seconds_each(run, calls[name]))
    return best


def rates(runs: Mapping[str, Run], work: float) -> dict[str, float]:
    return {name: work / seconds / 1e9 for name, seconds in best_seconds(runs).items()}
