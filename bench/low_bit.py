"""Low-bit formats beside their own libraries. Prints a Markdown table.

python -m bench.low_bit         compares
python -m bench.low_bit PATH    writes the 4 GB GGUF that other benchmarks open
"""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import zeropoint as zp

from tests.frameworks.low_bit import owners

# It is on the path only once `owners` has been imported.
gguf = importlib.import_module("gguf")

_ROUNDS = 9
_SHAPES = ((256, 1024), (4096, 4096))


def _medians(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that whatever else the machine does slows them alike."""
    times = np.empty((_ROUNDS, len(calls)))
    for turn in np.ndindex(times.shape):
        start = time.perf_counter()
        calls[turn[1]]()
        times[turn] = time.perf_counter() - start
    return list(np.median(times, axis=0))


def _row(what: str, count: int, peer: str, *calls: Callable[[], object]) -> None:
    ours, theirs = _medians(*calls)
    rates = " | ".join(f"{count / seconds / 1e6:,.0f}" for seconds in (ours, theirs))
    print(f"| {what} | {count:,} | {peer} | {rates} | {theirs / ours:.1f} |", flush=True)


def compare() -> None:
    torch.set_num_threads(1)
    print("| Work | Values | Peer | Ours, M/s | Peer, M/s | Ratio |\n" + "| --- " * 6 + "|")
    for shape in _SHAPES:
        x = np.random.default_rng(0).standard_normal(shape, np.float32)
        for name in ("q4_0", "q8_0", "q4_k"):
            packed = owners.quantize_in_llama_cpp(x, name)
            ours = partial(zp.decode, zp.from_packed(packed, format=name, shape=shape))
            theirs = partial(gguf.dequantize, packed, owners.gguf_type(name))
            _row(f"Decode {name}", x.size, "gguf", ours, theirs)
        for name in ("float8_e4m3fn", "float8_e5m2"):
            cast = partial(torch.from_numpy(x).to, getattr(torch, name))
            _row(f"Cast to {name}", x.size, "PyTorch", partial(zp.encode, x, format=name), cast)


def write_large_gguf(path: Path) -> None:
    """The header of a model with 7 billion weights and 128,000 tokens. Its data is a hole."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_token_list([f"token{number}" for number in range(128_000)])
    shapes = {"token_embd": (128_000, 4096), "output": (128_000, 4096)}
    for block in range(32):
        shapes |= {f"blk.{block}.attn_{part}": (4096, 4096) for part in ("q", "k", "v", "output")}
        shapes |= {f"blk.{block}.ffn_{part}": (11_008, 4096) for part in ("gate", "up", "down")}
    kind, size = owners.gguf_type("q4_k"), 0
    for name, shape in shapes.items():
        rows, row = gguf.quant_shape_to_byte_shape(shape, kind)
        writer.add_tensor_info(f"{name}.weight", (rows, row), np.dtype("u1"), rows * row, kind)
        size += rows * row
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size + 32 + size)


def main() -> None:
    if len(sys.argv) > 1:
        write_large_gguf(Path(sys.argv[1]))
    else:
        compare()


if __name__ == "__main__":
    main()
