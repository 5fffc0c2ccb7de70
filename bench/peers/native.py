"""Measures the native rows in this process, and prints them as JSON.

Libraries choose their kernels as they load, so each level of CPU gets a process of its own.
"""

import ctypes
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict

import numpy as np
import torch
from numpy.typing import NDArray

from . import workload
from .modules import Contender, Gemm, Peak, call, our_kernel
from .onnx_peer import OnnxGemm, gemm_models
from .timing import OURS, Row, Run, best_seconds, rates, require_equal
from .workload import SCALE, SIZES, ZERO_POINT, Product, aligned, name_of


def _our_gemm(product: Product, maker: str = "make_gemm") -> Gemm:
    gemm = Gemm("ours", product, maker)
    gemm()
    require_equal(gemm.sums, product.expected, f"GEMM {name_of(product.size)}")
    return gemm


def gemm_row(case: str, product: Product) -> Row:
    peers: dict[str, Gemm | OnnxGemm] = {"oneDNN": Gemm("onednn", product)}
    # oneDNN alone has a dependable setting that holds it to AVX2.
    if case != "avx2":
        peers["FBGEMM"] = Gemm("fbgemm", product)
        for types, model in gemm_models(product).items():
            peers[f"ORT {types}"] = OnnxGemm(model, product)
    wrong = {}
    for name, peer in peers.items():
        peer()
        wrong[name] = float(np.mean(peer.sums != product.expected))
    peak = Peak(our_kernel())
    measured = rates({OURS: _our_gemm(product), **peers, "peak": peak}, product.operations)
    peak_rate = measured.pop("peak") * peak.operations / product.operations
    return Row(case, name_of(product.size), "GOPS", measured, wrong, our_kernel(), peak_rate)


def linear_row(product: Product) -> Row:
    columns = product.size[2]
    random = np.random.default_rng(0)
    scales = random.uniform(2e-4, 4e-4, columns).astype(np.float32)
    bias = random.standard_normal(columns, np.float32)
    output = aligned(np.zeros(product.expected.shape, np.uint8))
    weights = np.ascontiguousarray(product.weights.T)
    linear = Gemm("ours", product, "make_linear", weights, scales.astype(np.float64), bias, output)
    linear()
    sums = product.expected - 128 * product.weights.sum(axis=0, dtype=np.int32)
    expected = np.rint((sums.astype(np.float32) + bias / scales) * scales) + 128
    require_equal(output, expected.clip(0, 255), f"Linear {name_of(product.size)}")
    measured = rates({OURS: linear, "bare GEMM": _our_gemm(product)}, product.operations)
    return Row("linear", name_of(product.size), "GOPS", measured, kernel=our_kernel())


def threads_row(product: Product) -> Row:
    runs = {OURS: _our_gemm(product, "make_threaded_gemm"), "one thread": _our_gemm(product)}
    return Row(
        "threads",
        name_of(product.size),
        "GOPS",
        rates(runs, product.operations),
        kernel=our_kernel(),
    )


def memory_row(product: Product) -> Row:
    gemm = _our_gemm(product)
    packed = call("ours", "packed_bytes", ctypes.c_size_t, gemm.handle)
    scratch = call("ours", "scratch_bytes", ctypes.c_size_t, gemm.handle)
    shape = f"{name_of(product.size)}, {scratch // 1024} KiB of scratch"
    sizes = {OURS: packed / 1024, "the weights": product.weights.nbytes / 1024}
    return Row("memory", shape, "KiB", sizes, kernel=our_kernel())


def _our_quantize(
    values: NDArray[np.float32],
    codes: NDArray[np.uint8],
    scales: NDArray[np.float64],
    *,
    inverse: bool = False,
) -> Contender:
    contender = Contender(
        "ours",
        "make_quantize",
        values,
        codes,
        len(values),
        scales,
        len(scales),
        ZERO_POINT,
        inverse,
    )
    contender()
    return contender


def quantize_rows() -> Iterator[Row]:
    values = workload.gaussian(256)
    tensor = torch.from_numpy(values)
    scales = np.linspace(SCALE, 2 * SCALE, len(values))
    channels = torch.from_numpy(scales), torch.full((len(values),), ZERO_POINT)
    peers: dict[str, Callable[[], torch.Tensor]] = {
        "per tensor": lambda: torch.quantize_per_tensor(tensor, SCALE, ZERO_POINT, torch.quint8),
        "per channel": lambda: torch.quantize_per_channel(tensor, *channels, 0, torch.quint8),
    }
    for (case, peer), own_scales in zip(peers.items(), (scales[:1], scales), strict=True):
        codes = aligned(np.zeros(values.shape, np.uint8))
        ours = _our_quantize(values, codes, own_scales)
        require_equal(codes, peer().int_repr().numpy(), f"quantize {case}")
        measured = rates({OURS: ours, "PyTorch": peer}, values.size)
        yield Row(case, "256x256", "G values/s", measured, {"PyTorch": 0}, our_kernel())


def bandwidth_rows() -> Iterator[Row]:
    values = workload.gaussian(4096)
    codes, restored = aligned(np.zeros(values.shape, np.uint8)), aligned(np.zeros_like(values))
    scales = np.array([SCALE])
    runs: dict[str, Run] = {
        "quantize": _our_quantize(values, codes, scales),
        "dequantize": _our_quantize(restored, codes, scales, inverse=True),
    }
    expected = torch.quantize_per_tensor(torch.from_numpy(values), SCALE, ZERO_POINT, torch.quint8)
    require_equal(codes, expected.int_repr().numpy(), "quantize 16M")
    require_equal(restored, expected.dequantize().numpy(), "dequantize 16M")

    # Each value is 4 bytes on one side and 1 on the other; a copy reads and writes half of that.
    source, target = (aligned(np.ones(values.size * 5 // 2, np.uint8)) for _ in range(2))
    runs["memcpy"] = lambda: ctypes.memmove(target.ctypes.data, source.ctypes.data, source.nbytes)
    speed = {name: values.size * 5 / seconds / 1e9 for name, seconds in best_seconds(runs).items()}
    for name in ("quantize", "dequantize"):
        measured = {OURS: speed[name], "memcpy": speed["memcpy"]}
        yield Row("bandwidth", f"{name} 4096x4096", "GB/s", measured, kernel=our_kernel())


def rows_for(level: str) -> Iterator[Row]:
    for size in SIZES:
        product = workload.product(size)
        yield gemm_row(level, product)
        if level in ("best", "no-vnni"):
            yield gemm_row(f"uniform {level}", workload.product(size, uniform=True))
        if level == "best":
            yield linear_row(product)
        if level == "best" and size == (1024, 1024, 1024):
            yield threads_row(product)
        if level == "avx2":  # the kernels that split pairs need the most
            yield memory_row(product)
    if level == "best":
        yield from quantize_rows()
        yield from bandwidth_rows()


if __name__ == "__main__":
    warnings.filterwarnings("ignore", message=".*deprecated.*")
    torch.set_num_threads(1)
    print(json.dumps([asdict(row) for row in rows_for(sys.argv[1])]))
