"""A rule is one behaviour of one framework, with a way to record cases of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from .cases import Case, Flat, Quantized
from .draw import Draw


@dataclass(frozen=True)
class Rule:
    name: str
    record: Callable[[Draw], Case]
    fixture_cases: int
    # A live run records this many cases if they are too slow to be counted in values.
    live_cases: int | None = None

    def cases(self, seed: int, live_values: int | None) -> Iterator[Case]:
        """The fixture's cases, or enough large ones to compare `live_values` values."""
        # Seeding by name keeps a rule's cases the same when other rules change.
        rng = np.random.default_rng([seed, *self.name.encode()])
        limit = self.fixture_cases if live_values is None else self.live_cases
        index = compared = 0
        while index < limit if limit is not None else compared < (live_values or 0):
            case = self.record(Draw(rng, index, live=live_values is not None))
            yield {"rule": self.name, **case}
            index += 1
            compared += _compared_values(case)


def _compared_values(case: Case) -> int:
    match case["expected"]:
        case Flat(values) | Quantized(values, _) | {"codes": Flat(values)}:
            return values.size
        case _:
            return sum(batch.size for batch in case["batches"])
