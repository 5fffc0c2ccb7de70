"""What a framework says that a model file holds, and the comparison of zeropoint with it.

A fixture script exposes `record() -> None`, which writes its files into FIXTURES and calls
`Truth.save` for each; tests/cli/model_fixtures.test.js checks them all. A live script exposes
`checks(folder: Path) -> Iterator[Outcome]`, which works in an empty folder and mostly yields
`Truth.check`. record.py and live.py list the scripts.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures" / "models"
BINARY = Path(os.environ.get("ZEROPOINT_BIN", ROOT / "build" / "bin" / "zeropoint"))


@dataclass
class Outcome:
    """One row of the live comparison's table."""

    subject: str
    compared: int = 0
    problems: list[str] = field(default_factory=list)
    skipped: str = ""

    def compare(self, what: str, ours: ArrayLike, theirs: ArrayLike) -> None:
        """Compares shapes, and values exactly. NaN equals NaN."""
        actual, expected = np.asarray(ours), np.asarray(theirs)
        self.compared += expected.size
        if actual.shape != expected.shape:
            self.problems.append(f"{what}: shape {actual.shape}, not {expected.shape}")
        elif not np.array_equal(actual, expected, equal_nan=expected.dtype.kind == "f"):
            self.problems.append(f"{what}: {np.count_nonzero(actual != expected)} values differ")


def public_folder() -> Path | None:
    """Other projects' model files, in the subfolders numpy, pytorch, safetensors and tflite.

    Where this gives None, yield `skipped_public(subject)`.
    """
    folder = os.environ.get("ZEROPOINT_PUBLIC_MODELS")
    return Path(folder) if folder and Path(folder).is_dir() else None


def skipped_public(subject: str) -> Outcome:
    return Outcome(subject, skipped="ZEROPOINT_PUBLIC_MODELS names no folder")


def zeropoint(*words: str | Path, may_differ: bool = False) -> Any:
    """Runs the command line and returns its JSON. It exits with 1 where --expect differs."""
    command = [str(word) for word in (BINARY, *words, "--json")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, int(may_differ)):
        raise RuntimeError(f"{' '.join(command)}\n{result.stderr}")
    return json.loads(result.stdout)


@dataclass
class Run:
    """One layer run by the framework, in its own order of axes."""

    layer: str
    input: NDArray[Any]
    output: NDArray[Any]
    # For `zeropoint layer`: the rule, and only what the file does not record.
    options: Sequence[str] = ()
    # The field of its JSON that must equal `output`: "codes", "values" or "accumulators".
    result: str = "codes"


@dataclass
class Truth:
    made_with: str
    # As `inspect` names it, such as "torchscript".
    format: str
    # What `zeropoint export` must write (it may write more): LAYER.weight, .weight_scale,
    # .weight_zero_point, .bias, .output_scale and so on, and other tensors under their own names.
    # Per-tensor parameters have no axes. Give bfloat16 as float32.
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    # For each layer's name, any part of its entry in `inspect --json`. None stands for unknown:
    # {"op": "conv2d", "form": "requantized", "input": None, "stride": [2, 2], "relu": True,
    #  "padding": [1, 1, 1, 1], "output": {"scale": 0.1, "zero_point": 3}, "weight": {"axis": 0}}
    layers: dict[str, dict[str, Any]] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    # What the model was really made with, if it is quantized: the audit must not speak against it.
    engine: str | None = None
    reduce_range: bool | None = None

    def save(self, model: Path) -> None:
        """Writes MODEL.json, with a line for each array, layer and run."""
        runs = [
            vars(run) | {"input": _flat(run.input), "output": _flat(run.output)}
            for run in self.runs
        ]
        arrays = {name: _flat(array) for name, array in self.arrays.items()}
        fields = vars(self) | {"arrays": arrays, "runs": runs}
        lines = ",\n".join(f'"{key}": {_lines(value)}' for key, value in fields.items())
        model.with_name(f"{model.name}.json").write_text(f"{{\n{lines}\n}}\n")

    def check(self, model: Path, subject: str) -> Outcome:
        outcome = Outcome(subject)
        with tempfile.TemporaryDirectory() as folder:
            try:
                self._check_layers(model, outcome)
                self._check_arrays(model, Path(folder), outcome)
                self._check_runs(model, Path(folder), outcome)
            except RuntimeError as error:
                outcome.problems.append(str(error))
        return outcome

    def _check_layers(self, model: Path, outcome: Outcome) -> None:
        found = zeropoint("inspect", model)
        actual = {"format": found["format"], "layers": {it["name"]: it for it in found["layers"]}}
        _check_part("", actual, {"format": self.format, "layers": self.layers}, outcome)

    def _check_arrays(self, model: Path, folder: Path, outcome: Outcome) -> None:
        zeropoint("export", model, "-o", folder / "arrays.npz")
        with np.load(folder / "arrays.npz") as exported:
            for name, array in self.arrays.items():
                if name in exported:
                    outcome.compare(name, exported[name], array)
                else:
                    outcome.problems.append(f"{name} was not exported")

    def _check_runs(self, model: Path, folder: Path, outcome: Outcome) -> None:
        for run in self.runs:
            np.save(folder / "input.npy", run.input)
            found = zeropoint("layer", model, run.layer, folder / "input.npy", *run.options)
            outcome.compare(f"the output of {run.layer}", found[run.result], run.output)


def _check_part(path: str, actual: Any, expected: Any, outcome: Outcome) -> None:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            _check_part(f"{path}/{key}", actual.get(key, "absent"), value, outcome)
    elif actual != expected:
        outcome.problems.append(f"{path}: {actual}, not {expected}")


def _flat(array: NDArray[Any]) -> dict[str, Any]:
    """JSON has no literal for infinities or NaN, so those are strings."""
    array = np.asarray(array)
    values = [value if np.isfinite(value) else str(value) for value in array.ravel().tolist()]
    return {"dtype": array.dtype.name, "shape": array.shape, "values": values}


def _lines(value: Any) -> str:
    def compact(part: Any) -> str:
        return json.dumps(part, separators=(",", ":"))

    if value and isinstance(value, dict):
        members = (f"  {compact(key)}: {compact(part)}" for key, part in value.items())
        return "{\n" + ",\n".join(members) + "\n}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(f"  {compact(part)}" for part in value) + "\n]"
    return compact(value)
