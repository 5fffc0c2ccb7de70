"""Times `zeropoint inspect` on large models, beside each format's own loader.

python -m bench.models
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch
from onnx import helper, numpy_helper

from bench.low_bit import gguf, write_large_gguf
from tests.frameworks.models.live_torch import quantized_googlenet
from tests.frameworks.models.truth import BINARY

_RUNS = 5
# A gigabyte, in enough tensors that their headers add up.
_TENSORS = 1000
_SHAPE = (1000, 1000)

# Runs a command from a small process, since a child's peak counts its parent's memory at the fork.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], {}, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status != 0)
"""

Case = tuple[str, Callable[[Path], object], Callable[[Path], object]]


def _save_onnx(arrays: dict[str, torch.Tensor], path: Path) -> None:
    constants = [numpy_helper.from_array(array.numpy(), name) for name, array in arrays.items()]
    onnx.save(helper.make_model(helper.make_graph([], "large", [], [], constants)), path)


def _save_npz(arrays: dict[str, torch.Tensor], path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **{name: it.numpy() for name, it in arrays.items()})


def _cases() -> Iterator[Case]:
    """Each has a title, a way to write its file, and the framework's way to load it."""
    model, images = quantized_googlenet()
    traced = torch.jit.trace(model, images[:1])
    yield "GoogLeNet, state dict", lambda path: torch.save(model.state_dict(), path), torch.load
    yield "GoogLeNet, traced", lambda path: torch.jit.save(traced, path), torch.jit.load

    arrays = {f"{i}.weight": torch.ones(_SHAPE, dtype=torch.int8) for i in range(_TENSORS)}
    weights = {
        name: torch._make_per_channel_quantized_tensor(
            codes, torch.ones(_SHAPE[0]).double(), torch.zeros(_SHAPE[0]).long(), 0
        )
        for name, codes in arrays.items()
    }
    yield "State dict, per channel", lambda path: torch.save(weights, path), torch.load
    yield "ONNX", lambda path: _save_onnx(arrays, path), onnx.load
    yield (
        "safetensors",
        lambda path: safetensors.torch.save_file(arrays, path),
        safetensors.torch.load_file,
    )
    yield "npz", lambda path: _save_npz(arrays, path), lambda path: dict(np.load(path))
    yield "GGUF, 128,000 tokens", write_large_gguf, gguf.GGUFReader


def _inspect(path: Path) -> tuple[float, float]:
    """Seconds, and the most bytes resident."""
    command = [sys.executable, "-S", "-c", _MEASURE, str(BINARY), "inspect", str(path)]
    seconds, resident = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return float(seconds), float(resident)


def _seconds(load: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    load(path)
    return time.perf_counter() - start


def main() -> None:
    print("| File | Size | `inspect` | Resident | Its own loader |\n|" + " --- |" * 5)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        for title, save, load in _cases():
            save(path)
            runs = [_inspect(path) for _ in range(_RUNS)]
            ours = min(seconds for seconds, _ in runs)
            resident = max(size for _, size in runs)
            theirs = min(_seconds(load, path) for _ in range(_RUNS))
            cells = [
                title,
                f"{path.stat().st_size / 1e6:,.0f} MB",
                f"{ours * 1000:.0f} ms",
                f"{resident / 1e6:.0f} MB",
                f"{theirs / ours:.1f} times as long",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
