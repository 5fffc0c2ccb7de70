"""What the package asks of each framework whose live objects it takes."""

import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from ._native import Model, describe


@dataclass
class Source:
    """A model's file, or else its bytes."""

    content: Path | bytes
    notes: list[str] = field(default_factory=list)


@dataclass
class Engine:
    """The arithmetic that a live object has on this machine."""

    like: str
    saturate_pairs: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass
class Dump:
    tensors: dict[str, NDArray[Any]]
    notes: list[str] = field(default_factory=list)


class Runtime(Protocol):
    def recognises(self, live: Any) -> bool: ...

    def source_of(self, live: Any, example_inputs: Any) -> Source: ...

    def engine_of(self, live: Any) -> Engine: ...

    def dump_of(self, live: Any, inputs: Any, model: Model) -> Dump:
        """`model` has the live object's graph, but may have other weights."""


def has_kernel(*names: str) -> bool:
    return any(name in describe()[1] for name in names)


def saturates_without(*kernels: str) -> bool:
    """On x86, an engine saturates pairs unless the CPU has a VNNI that it uses."""
    return platform.machine().lower() in ("x86_64", "amd64") and not has_kernel(*kernels)


def outputs_alone(outputs: dict[str, NDArray[Any]], reason: str) -> Dump:
    return Dump(outputs, [f"Only the outputs were taken, since {reason}."])
