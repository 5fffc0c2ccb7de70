"""Loads the exports of every fixture with NumPy and with safetensors."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from .truth import FIXTURES, Outcome, zeropoint

Arrays = dict[str, NDArray[Any]]


def through_npz(model: Path, folder: Path) -> Arrays:
    path = folder / "export.npz"
    zeropoint("export", model, "-o", path)
    with np.load(path) as archive:
        return dict(archive)


def through_safetensors(model: Path, folder: Path) -> Arrays:
    """Loads with PyTorch, since NumPy lacks bfloat16."""
    path = folder / "export.safetensors"
    zeropoint("export", model, "-o", path)
    return {
        name: (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy().copy()
        for name, tensor in load_file(path).items()
    }


def recorded_arrays(truth: Path) -> Arrays:
    return {
        name: np.array(array["values"], dtype=array["dtype"]).reshape(array["shape"])
        for name, array in json.loads(truth.read_text())["arrays"].items()
    }


def compare(outcome: Outcome, source: str, exported: Arrays, expected: Arrays) -> None:
    for name, array in expected.items():
        if name in exported:
            outcome.compare(f"{source}: {name}", exported[name], array)
        else:
            outcome.problems.append(f"{source}: {name} was not exported")


def check_fixtures(folder: Path) -> Iterator[Outcome]:
    truths = sorted(path for path in FIXTURES.rglob("*.*.json") if path.with_suffix("").is_file())
    for subject, load in [("NumPy", through_npz), ("safetensors", through_safetensors)]:
        outcome = Outcome(f"the fixtures' exports, loaded by {subject}")
        for truth in truths:
            model = truth.with_suffix("")
            compare(outcome, model.name, load(model, folder), recorded_arrays(truth))
        if not outcome.compared:
            outcome.problems.append("no fixture was found")
        yield outcome


def check_dtypes_and_names(folder: Path) -> Outcome:
    outcome = Outcome("every dtype, and awkward names, through both exports")
    dtypes = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
    arrays: Arrays = {dtype: np.arange(-3, 3).reshape(2, 3).astype(dtype) for dtype in dtypes}
    arrays |= {'/权重 "x"': np.array(2**62 + 1), "empty": np.zeros((0, 3), np.float32)}
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    model = folder / "model.safetensors"
    save_file(tensors | {"../../outside": torch.ones(1)}, model)

    for load in (through_npz, through_safetensors):
        exported = load(model, folder)
        compare(outcome, load.__name__, exported, arrays)
        outcome.problems += [
            f"{load.__name__}: {name} became {exported[name].dtype}"
            for name, array in arrays.items()
            if name in exported and exported[name].dtype != array.dtype
        ]
    with zipfile.ZipFile(folder / "export.npz") as archive:
        outcome.problems += [f"the entry {name}" for name in archive.namelist() if ".." in name]
    return outcome


def checks(folder: Path) -> Iterator[Outcome]:
    yield from check_fixtures(folder)
    yield check_dtypes_and_names(folder)
