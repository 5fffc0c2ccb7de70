"""Fixtures and live checks for the containers of plain arrays: .npy, .npz and safetensors."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import torch
from numpy.typing import NDArray

from .truth import FIXTURES, Outcome, Truth, public_folder, skipped_public, zeropoint

Arrays = dict[str, NDArray[Any]]


def _read(path: Path) -> Arrays:
    """As the format's own library reads it."""
    if path.suffix == ".safetensors":
        tensors = safetensors.torch.load_file(path)
        return {
            name: (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()
            for name, tensor in sorted(tensors.items())
        }
    if path.suffix == ".npy":
        return {"tensor": np.load(path)}
    with np.load(path) as archive:
        return {name: archive[name] for name in archive if archive[name].dtype.kind != "U"}


def _truth(path: Path) -> Truth:
    library = safetensors if path.suffix == ".safetensors" else np
    arrays = {name: it.astype(it.dtype.newbyteorder("=")) for name, it in _read(path).items()}
    return Truth(f"{library.__name__} {library.__version__}", path.suffix[1:], arrays)


def _without_dates(path: Path) -> None:
    """Keeps NumPy's own bytes, but for the time of day, so that a fixture can be made again."""
    content = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        starts = [entry.header_offset + 10 for entry in archive.infolist()]
        position = archive.start_dir
    while (position := content.find(b"PK\x01\x02", position)) >= 0:
        starts.append(position + 12)
        position += 4
    for start in starts:
        content[start : start + 4] = b"\x00\x00\x21\x00"
    path.write_bytes(content)


def record() -> None:
    rng = np.random.default_rng(0)
    arrays: Arrays = {
        "fc.weight": rng.integers(-128, 128, (3, 4), dtype=np.int8),
        "fc.weight_scale": rng.uniform(0.01, 0.1, 3),
        "fc.bias": rng.normal(size=3).astype(np.float32),
        "half": np.array([0.1, -65504, 6e-8, np.inf], dtype=np.float16),
        "mask": np.array([[True], [False]]),
        "steps": np.array(-(2**40), dtype=np.int64),
        "empty": np.zeros((0, 3), dtype=np.float32),
    }
    layers = {"fc": {"op": "linear", "input": None, "weight": {"axis": 0, "dtype": "int8"}}}

    columns = np.asfortranarray(rng.integers(-999, 999, (2, 3, 4))).astype(">i2")
    np.save(FIXTURES / "numpy_columns.npy", columns)
    _truth(FIXTURES / "numpy_columns.npy").save(FIXTURES / "numpy_columns.npy")

    mixed: dict[str, Any] = arrays | {"columns": columns, "labels": np.array(["cat", "dog"])}
    np.savez(FIXTURES / "numpy_stored.npz", **mixed)
    np.savez_compressed(FIXTURES / "numpy_deflated.npz", **mixed)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    tensors["brain"] = torch.tensor([[1.5, -3e38], [1e-40, 0.1]], dtype=torch.bfloat16)
    safetensors.torch.save_file(tensors, FIXTURES / "arrays.safetensors", {"about": "[[[{"})
    for name in ("numpy_stored.npz", "numpy_deflated.npz", "arrays.safetensors"):
        if name.endswith(".npz"):
            _without_dates(FIXTURES / name)
        truth = _truth(FIXTURES / name)
        truth.layers = layers
        truth.save(FIXTURES / name)


def _check_edit(name: str, tensor: str, index: tuple[int, ...], folder: Path) -> Outcome:
    outcome = Outcome(f"edited {name}")
    path = Path(shutil.copy(FIXTURES / name, folder))
    expected = _read(path)
    expected[tensor][index] = -77
    zeropoint("edit", path, "--set", f"{tensor}{list(index)}=-77", "-o", path)
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            if damaged := archive.testzip():
                outcome.problems.append(f"{damaged} fails its checksum")
    for key, array in _read(path).items():
        outcome.compare(key, array, expected.pop(key))
    outcome.problems += [f"{key} was lost" for key in expected]
    return outcome


def checks(folder: Path) -> Iterator[Outcome]:
    yield _check_edit("numpy_columns.npy", "tensor", (1, 0, 2), folder)
    for name in ("numpy_stored.npz", "numpy_deflated.npz", "arrays.safetensors"):
        yield _check_edit(name, "fc.weight", (2, 1), folder)
    public = public_folder()
    if public is None:
        yield skipped_public("public NumPy and safetensors files")
        return
    for path in sorted([*public.glob("numpy/*"), *public.glob("safetensors/*")]):
        yield _truth(path).check(path, f"public {path.name}")
