"""Other projects' TFLite files, and edits that LiteRT loads."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .tflite_truth import truth_of
from .truth import FIXTURES, Outcome, public_folder, skipped_public, zeropoint

_EDITED_FIXTURES = ["tflite_int8.tflite", "tflite_data_behind.tflite", "tflite_operators.tflite"]


def _check_edit(model: Path, edited: Path, outcome: Outcome) -> None:
    """Sets one code of each quantized layer, and flips a bit of another."""
    before = truth_of(model.read_bytes())
    expected = {name: array.copy() for name, array in before.arrays.items()}
    changes = []
    for run in before.runs:
        name = f"{run.layer}.weight"
        codes = expected[name]
        first, last = [0] * codes.ndim, [length - 1 for length in codes.shape]
        codes[*first] = 7 if codes[*first] != 7 else 0
        codes[*last] ^= 4
        changes += ["--set", f"{name}{first}={codes[*first]}", "--flip", f"{name}{last}:2"]
    if not changes:
        return
    zeropoint("edit", model, "-o", edited, *changes)

    after = truth_of(edited.read_bytes())
    for name, array in expected.items():
        outcome.compare(f"{name} in {model.name}", after.arrays[name], array)
    old, new = (np.fromfile(path, np.uint8) for path in (model, edited))
    if old.size != new.size or np.count_nonzero(old != new) != 2 * len(before.runs):
        outcome.problems.append(f"{model.name}: other bytes changed too")
    if all(
        np.array_equal(a.output, b.output) for a, b in zip(before.runs, after.runs, strict=True)
    ):
        outcome.problems.append(f"{model.name}: no output shows the edits")
    rerun = after.check(edited, model.name)
    outcome.compared += rerun.compared
    outcome.problems += rerun.problems


def checks(folder: Path) -> Iterator[Outcome]:
    public = public_folder()
    published = sorted((public / "tflite").glob("*.tflite")) if public else []
    if not public:
        yield skipped_public("Other projects' TFLite files")
    for model in published:
        yield truth_of(model.read_bytes()).check(model, f"tflite/{model.name}")

    outcome = Outcome("LiteRT loads edited files")
    for model in [*(FIXTURES / name for name in _EDITED_FIXTURES), *published]:
        _check_edit(model, folder / model.name, outcome)
    yield outcome
