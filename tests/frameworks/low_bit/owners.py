"""Each number format and rule, as its own library computes it."""

import ctypes
import io
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bitsandbytes.functional as bnb
import gguf
import ml_dtypes
import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx

from . import TOOLCHAIN, draws
from .draws import Floats

Bytes = NDArray[np.uint8]
FLOAT8 = ("float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz")
SMALL_FLOATS = (*FLOAT8, "float8_e8m0fnu", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn")
MX = {
    "mxfp8_e4m3": torch.float8_e4m3fn,
    "mxfp8_e5m2": torch.float8_e5m2,
    "mxfp6_e2m3": "fp6_e2m3",
    "mxfp6_e3m2": "fp6_e3m2",
    "mxfp4": torch.float4_e2m1fn_x2,
}
GGUF_ENCODED = ("q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "gguf_mxfp4")
GGUF_DECODED = ("q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq4_nl")


@dataclass
class Case:
    """A format that is only decoded has no rule and no input."""

    format: str
    rule: str
    input: Floats | None
    packed: Bytes
    values: Floats


def bytes_of(*tensors: torch.Tensor) -> Bytes:
    return np.concatenate([each.contiguous().view(torch.uint8).numpy().ravel() for each in tensors])


def levels_of(dtype: str) -> Floats:
    kind = np.dtype(getattr(ml_dtypes, dtype, dtype))
    bits = ml_dtypes.finfo(kind).bits  # type: ignore[no-untyped-call]
    codes = np.arange(2**bits).astype(f"u{kind.itemsize}")
    with np.errstate(invalid="ignore"):
        return codes.view(kind).astype(np.float32)


def _elsewhere(python: str, path: str, code: str, x: Floats) -> list[Any]:
    """Runs code that makes `results` of the tensor `x`, in another Python or on another package."""
    program = (
        "import io, sys, numpy, torch\n"
        "x = torch.from_numpy(numpy.load(io.BytesIO(sys.stdin.buffer.read())))\n"
        f"{code}\n"
        "file = io.BytesIO()\n"
        "numpy.savez(file, *(each.numpy() for each in results))\n"
        "sys.stdout.buffer.write(file.getvalue())"
    )
    file = io.BytesIO()
    np.save(file, x)
    done = subprocess.run(
        [python, "-c", program],
        input=file.getvalue(),
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return list(np.load(io.BytesIO(done.stdout)).values())


def _cast_in_onnx_runtime(x: Floats, dtype: str, saturate: int) -> list[Any]:
    to = getattr(TensorProto, dtype.replace("_", "").upper())
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["x"], ["q"], to=to, saturate=saturate),
            helper.make_node("Cast", ["q"], ["y"], to=TensorProto.FLOAT),
        ],
        "cast",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [
            helper.make_tensor_value_info("q", to, x.shape),
            helper.make_tensor_value_info("y", TensorProto.FLOAT, x.shape),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    codes, values = session.run_with_ort_values(
        ["q", "y"], {"x": onnxruntime.OrtValue.ortvalue_from_numpy(x)}
    )
    return [np.frombuffer(ctypes.string_at(codes.data_ptr(), x.size), np.uint8), values.numpy()]


def _floats(count: int, random: np.random.Generator) -> Iterator[Case]:
    for dtype in ("float16", "bfloat16", *SMALL_FLOATS):
        if dtype == "float8_e8m0fnu":
            continue
        x = draws.for_float(dtype, count, random)
        with np.errstate(all="ignore"):
            cast = x.astype(getattr(ml_dtypes, dtype, dtype))
        packed: Any = cast.view(np.uint8).ravel()
        if dtype == "float4_e2m1fn":
            packed = packed[::2] | packed[1::2] << 4
        yield Case(dtype, "ml_dtypes", x, packed, cast.astype(np.float32))
        if dtype not in FLOAT8:
            continue
        tensor = torch.from_numpy(x).to(getattr(torch, dtype))
        yield Case(dtype, "pytorch", x, bytes_of(tensor), tensor.float().numpy())
        code = f"q = x.to(torch.{dtype}); results = q.view(torch.uint8).flatten(), q.float()"
        newer = str(TOOLCHAIN / "pytorch-2.14/bin/python")
        yield Case(dtype, "pytorch-2.14", x, *_elsewhere(newer, "", code, x))
        yield Case(dtype, "onnxruntime", x, *_cast_in_onnx_runtime(x, dtype, 1))
        yield Case(dtype, "onnxruntime-unsaturated", x, *_cast_in_onnx_runtime(x, dtype, 0))


_NVFP4 = """
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale
q = NVFP4Tensor.to_nvfp4(x, per_tensor_scale=per_tensor_amax_to_scale(x.abs().max()))
parts = [each.view(torch.uint8).flatten() for each in (q.qdata, q.scale)]
results = torch.cat(parts), q.dequantize(torch.float32)
"""


def _microscaled(count: int, random: np.random.Generator) -> Iterator[Case]:
    for name, element in MX.items():
        x = draws.for_blocks(count, random)
        # The least scale, the greatest, and an infinity.
        x[-1, :32] *= np.float32(2.0**-126) / np.abs(x[-1, :32]).max()
        x[-1, 32:34] = np.finfo(np.float32).max, 1e38
        x[-1, 64] = -np.inf
        if name.startswith("mxfp8"):
            x[-1, 96] = np.nan
        for rule in ("floor", "ceil", "even", "rceil"):
            scales, codes = to_mx(torch.from_numpy(x), element, 32, ScaleCalculationMode(rule))
            values = to_dtype(codes, scales, element, 32, torch.float32).numpy()
            yield Case(name, rule, x, bytes_of(codes, scales), values)
    x = draws.for_blocks(count, random, least_exponent=-4)
    for rule, folder in (("torchao", "low-bit"), ("torchao-0.18", "torchao-0.18")):
        yield Case(
            "nvfp4", rule, x, *_elsewhere(sys.executable, str(TOOLCHAIN / folder), _NVFP4, x)
        )


def _bitsandbytes(count: int, random: np.random.Generator) -> Iterator[Case]:
    for name, kind in (("nf4", "nf4"), ("bnb_fp4", "fp4")):
        x = draws.for_blocks(count, random)
        levels = np.sort(bnb.get_4bit_type(kind, "cpu").numpy())
        ties = x.reshape(-1, 64)[7::8]
        ties[:] = random.choice((levels[1:] + levels[:-1]) / 2, ties.shape)
        ties[:, 0] = 1
        ties[1::2] *= random.uniform(0.1, 3, (len(ties) // 2, 1)).astype(np.float32)
        # The last block is short, and the last byte half empty.
        x = np.concatenate([x.ravel(), x.ravel()[:35]])
        codes, state = bnb.quantize_4bit(torch.from_numpy(x), blocksize=64, quant_type=kind)
        values = bnb.dequantize_4bit(codes, state).numpy()
        yield Case(name, "bitsandbytes", x, bytes_of(codes, state.absmax), values)


def gguf_type(name: str) -> Any:
    return gguf.GGMLQuantizationType[name.removeprefix("gguf_").upper()]


def _ggml() -> Any:
    return ctypes.CDLL(str(TOOLCHAIN / "llama.cpp/lib/libggml-base.so"))


def quantize_in_llama_cpp(x: Floats, name: str) -> Bytes:
    """As it writes a file. The rows of the result are those of `x`."""
    packed = np.empty(gguf.quant_shape_to_byte_shape(x.shape, gguf_type(name)), np.uint8)
    lengths = map(ctypes.c_int64, (0, x.size // x.shape[-1], x.shape[-1]))
    _ggml().ggml_quantize_chunk(int(gguf_type(name)), x.ctypes, packed.ctypes, *lengths, None)
    return packed


def dequantize_in_llama_cpp(packed: Bytes, name: str) -> Floats:
    kind = gguf_type(name)
    values = np.empty(gguf.quant_shape_from_byte_shape(packed.shape, kind), np.float32)
    function = getattr(_ggml(), "dequantize_row_" + kind.name.lower().replace("_k", "_K"))
    function(packed.ctypes, values.ctypes, ctypes.c_int64(values.size))
    return values


def _gguf(count: int, random: np.random.Generator) -> Iterator[Case]:
    def case(name: str, rule: str, x: Floats | None, packed: Bytes) -> Case:
        values = gguf.dequantize(packed, gguf_type(name))
        other = dequantize_in_llama_cpp(packed, name)
        if not np.array_equal(values, other, equal_nan=True):
            raise ValueError(f"gguf and llama.cpp decode {name} differently")
        return Case(name, rule, x, packed.ravel(), values)

    for name in GGUF_ENCODED:
        x = draws.for_blocks(count, random)
        yield case(name, "gguf", x, gguf.quantize(x, gguf_type(name)))
        yield case(name, "llama.cpp", x, quantize_in_llama_cpp(x, name))
    # Real blocks, and then any bytes at all.
    for name in (*GGUF_ENCODED, *GGUF_DECODED):
        packed = quantize_in_llama_cpp(draws.for_blocks(count, random), name)
        half = packed[len(packed) // 2 :]
        half[:] = random.integers(0, 256, half.shape)
        with np.errstate(all="ignore"):
            yield case(name, "", None, packed)


def cases(count: int, seed: int) -> Iterator[Case]:
    """`count` is a multiple of 512."""
    random = np.random.default_rng(seed)
    for family in (_floats, _microscaled, _bitsandbytes, _gguf):
        yield from family(count, random)
