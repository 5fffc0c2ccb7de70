"""Compares a run of the command line with an engine's tensors."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..cases import Array
from ..models.truth import Outcome, zeropoint

SEED = int(os.environ.get("SEED", "0")) * 1000
CASES = int(os.environ.get("GRAPHS", "20"))

# Where a note gives one of these reasons, the engine's own result is far from the true one.
_ENGINE_FAULTS = ("XNNPACK then gives wrong", "scrambles by mistake", "saturation is not emulated")


def _is_close(ours: Array, theirs: Array) -> bool:
    if ours.shape != theirs.shape:
        return False
    if theirs.dtype.kind == "f":
        room = 1e-4 * (1 + np.abs(np.nan_to_num(theirs)).max())
        return np.allclose(ours, theirs, rtol=1e-3, atol=room, equal_nan=True)
    return theirs.itemsize > 1 or bool(np.abs(ours.astype(int) - theirs).max() <= 2)


class Run:
    """Values go by their names, by their positions in the file, or as "output_0" and so on."""

    def __init__(self, model: Path, inputs: Sequence[Array], *options: str) -> None:
        given, dump = model.with_name("inputs.npz"), model.with_name("dump.npz")
        np.savez(given, allow_pickle=False, **{f"input_{n}": x for n, x in enumerate(inputs)})
        self.result = zeropoint("run", model, given, *options, "--dump", dump)
        # A run that keeps no tensors has its images channels last, and so is other code.
        self._plain_outputs = zeropoint("run", model, given, *options)["outputs"]
        self.graph = zeropoint("inspect", model)["graph"]
        with np.load(dump) as saved:
            self._tensors = dict(saved)
        self._names = {str(n): value["name"] for n, value in enumerate(self.graph["values"])}
        self._names |= {f"output_{n}": name for n, name in enumerate(self.graph["outputs"])}
        self._producers = {name: node for node in self.graph["nodes"] for name in node["outputs"]}

    def value_of(self, key: str) -> str:
        if key in self._producers:
            return key
        layers = (node["outputs"][0] for node in self.graph["nodes"] if node["name"] == key)
        return str(self._names.get(key) or next(layers))

    def layer_of(self, value: str) -> dict[str, Any]:
        """A fused QDQ group has the name of the layer within it."""
        node: dict[str, Any] = self._producers[value]
        return node if node["name"] in self._tensors else self.layer_of(node["inputs"][0])

    def tensor(self, key: str) -> Array:
        value = self.value_of(key)
        position = self._producers[value]["outputs"].index(value)
        tensor: Array = self._tensors[
            f"{self.layer_of(value)['name']}:{position}".removesuffix(":0")
        ]
        return tensor

    def check(self, outcome: Outcome, what: str, theirs: Mapping[str, Array]) -> None:
        """A layer that a note doubts need only be close, and what depends on it is left out."""
        doubts = set(self.result["inexact_layers"])
        is_faulty = any(fault in note for fault in _ENGINE_FAULTS for note in self.result["notes"])
        # A QuantizeLinear of a constant is worked out as the file is read, and is no layer.
        folded = {value["name"] for value in self.graph["values"] if value["tensor"] is not None}
        expected = {self.value_of(key): x for key, x in theirs.items() if key not in folded}
        tainted: set[str] = set()
        inherits: set[str] = set()
        for node in self.graph["nodes"]:
            if tainted.intersection(node["inputs"]):
                inherits.add(node["name"])
            if node["name"] in doubts or node["name"] in inherits:
                tainted.update(node["outputs"])
        before = len(outcome.problems)
        if self._plain_outputs != self.result["outputs"]:
            outcome.problems.append(f"{what} has other outputs when it keeps no tensors")
        for node in self.graph["nodes"]:
            for value in (value for value in node["outputs"] if value in expected):
                layer = self.layer_of(value)
                subject = f"{layer['name']} ({layer['op']}) of {what}"
                if value not in tainted:
                    outcome.compare(subject, self.tensor(value), expected[value])
                elif not (
                    layer["name"] in inherits
                    or is_faulty
                    or _is_close(self.tensor(value), expected[value])
                ):
                    outcome.problems.append(f"{subject} is not close")
        # Later layers only inherit the first difference.
        del outcome.problems[before + 1 :]
