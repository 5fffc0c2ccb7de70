"""Low-bit checkpoints, each packed by its own library and then read back by it."""

import importlib
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bitsandbytes as bnb
import gguf
import numpy as np
import torch
from compressed_tensors.compressors import BaseCompressor
from compressed_tensors.quantization import (
    QuantizationArgs,
    QuantizationScheme,
    preset_name_to_scheme,
)
from compressed_tensors.quantization.utils import calculate_qparams
from safetensors.torch import save_file
from torch import nn
from torch.ao import quantization as eager
from torchao import quantization as ao
from torchao.prototype.mx_formats.mx_tensor import MXTensor
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor
from torchao.prototype.safetensors.safetensors_support import flatten_tensor_state_dict
from transformers.integrations.finegrained_fp8 import Fp8Dequantize
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

from . import TOOLCHAIN, owners

Tensors = dict[str, torch.Tensor]


@dataclass
class Checkpoint:
    """A file, and what its library reads from it: values, and codes where it shows them."""

    path: Path
    values: Tensors = field(default_factory=dict)
    codes: Tensors = field(default_factory=dict)
    options: dict[str, int] = field(default_factory=dict)
    stored: Tensors = field(default_factory=dict)

    def add(self, layer: str, stored: Tensors, values: torch.Tensor) -> None:
        self.stored |= {
            f"{layer}.{key}": part.detach().contiguous() for key, part in stored.items()
        }
        self.values[f"{layer}.weight"] = values.detach()

    def saved(self) -> "Checkpoint":
        save_file(self.stored, self.path)
        return self


def _linear(shape: tuple[int, int], dtype: torch.dtype) -> nn.Linear:
    return nn.Linear(shape[1], shape[0], bias=False, dtype=dtype).requires_grad_(False)


def _alone(module: str) -> Any:
    """Imports one module without its packages' own imports, which need an old transformers."""
    parts = module.split(".")
    for depth in range(1, len(parts)):
        package = types.ModuleType(".".join(parts[:depth]))
        package.__path__ = [str(TOOLCHAIN.joinpath("low-bit", *parts[:depth]))]
        sys.modules.setdefault(package.__name__, package)
    return importlib.import_module(module)


def _grid(shape: tuple[int, int], bits: int, groups: torch.Tensor, least_zero: int) -> Any:
    """A float16 Linear whose weights lie on a grid, with its codes, scales and zero points."""
    count = int(groups.max()) + 1
    codes = torch.randint(2**bits, shape)
    scales = (torch.rand(shape[0], count) + 0.1).div(64).half().float()
    zeros = torch.randint(least_zero, 2**bits, scales.shape).float()
    linear = _linear(shape, torch.half)
    linear.weight.copy_((codes - zeros[:, groups]) * scales[:, groups])
    return linear, codes, scales, zeros


def gptq(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    # The two readers differ on a zero point of 0, which is stored as all ones.
    for name, module in (("gptq", "qlinear_cuda"), ("gptq_wrapping", "qlinear_cuda_old")):
        wraps = name != "gptq"
        found = Checkpoint(
            folder / f"{name}.safetensors", options={"gptq_wraps": 1} if wraps else {}
        )
        kind = _alone(f"auto_gptq.nn_modules.qlinear.{module}").QuantLinear
        for bits in (4,) if wraps else (2, 3, 4, 8):
            size = max(shape[0], 32), shape[1]
            groups = torch.arange(size[1], dtype=torch.int32) // 32
            if bits == 4 and not wraps:
                groups = groups[torch.randperm(size[1])]
            linear, codes, scales, zeros = _grid(size, bits, groups, int(bits == 3))
            zeros[-1, 0] = 1 if bits == 3 else 0
            linear.weight.copy_((codes - zeros[:, groups]) * scales[:, groups])
            layer = kind(bits, 32, size[1], size[0], False)
            layer.pack(linear, scales, zeros, groups)
            weight = layer(torch.eye(size[1], dtype=torch.half)).T
            found.add(f"bits{bits}", layer.state_dict(), weight)
            found.codes[f"bits{bits}.weight"] = codes
        yield found.saved()


def awq(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    found = Checkpoint(folder / "awq.safetensors")
    module = _alone("awq.modules.linear.gemm")
    linear, codes, scales, zeros = _grid(
        (max(shape[0], 32), shape[1]), 4, torch.arange(shape[1]) // 32, 0
    )
    layer = module.WQLinear_GEMM.from_linear(
        linear, 4, 32, scales=scales.T.contiguous(), zeros=zeros.T.contiguous()
    )
    weight = module.dequantize_gemm(layer.qweight, layer.qzeros, layer.scales, 4, 32).T
    found.add("fc", layer.state_dict(), weight)
    found.codes["fc.weight"] = codes
    yield found.saved()


def _extremes(weight: torch.Tensor, scheme: Any) -> Any:
    if scheme.strategy == "tensor":
        return weight.aminmax()
    rows, columns = scheme.block_structure or (1, scheme.group_size or weight.shape[1])
    padded = nn.functional.pad(weight, (0, -weight.shape[1] % columns, 0, -weight.shape[0] % rows))
    tiles = padded.unflatten(1, (-1, columns)).unflatten(0, (-1, rows))
    return tiles.amin((1, 3)), tiles.amax((1, 3))


def compressed(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    def integers(bits: int, **more: Any) -> Any:
        return QuantizationArgs(num_bits=bits, **(more or {"strategy": "channel"}))

    def preset(name: str, **changes: Any) -> Any:
        return preset_name_to_scheme(name, ["Linear"]).weights.model_copy(update=changes)

    found = Checkpoint(folder / "compressed_tensors.safetensors")
    for layer, (packing, scheme) in {
        "symmetric": ("pack-quantized", integers(4, group_size=32)),
        "asymmetric": ("pack-quantized", integers(4, group_size=32, symmetric=False)),
        "bits3": ("pack-quantized", integers(3, group_size=32, symmetric=False)),
        "bits8": ("pack-quantized", integers(8)),
        "fp8": ("float-quantized", preset("FP8")),
        "fp8_rows": ("float-quantized", preset("FP8_DYNAMIC")),
        "fp8_tiles": ("float-quantized", preset("FP8_BLOCK", block_structure=[4, 16])),
        "nvfp4": ("nvfp4-pack-quantized", preset("NVFP4")),
        "mxfp4": ("mxfp4-pack-quantized", preset("MXFP4")),
        "mxfp8": ("mxfp8-quantized", preset("MXFP8")),
    }.items():
        weight = _linear((shape[0] + 3, shape[1]), torch.bfloat16).weight.data
        whole = (448 * 6 / weight.float().abs().max()).reshape(1) if layer == "nvfp4" else None
        scale, zero_point = calculate_qparams(*_extremes(weight, scheme), scheme, whole)
        state = {"weight": weight, "weight_scale": scale, "weight_zero_point": zero_point}
        state |= {} if whole is None else {"weight_global_scale": whole}
        compressor = BaseCompressor.get_value_from_registry(packing)
        both = QuantizationScheme(targets=["Linear"], weights=scheme)
        stored = compressor.compress(state, both)
        found.add(layer, stored, compressor.decompress(stored, both)["weight"])
    yield found.saved()


def transformers(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    """FP8 in tiles as DeepSeek has it, and gpt-oss's MXFP4."""
    found = Checkpoint(folder / "transformers.safetensors")
    codes = (torch.randn(shape) * 100).clamp(-448, 448).to(torch.float8_e4m3fn)
    scales = torch.rand(shape[0] // 4, shape[1] // 32)
    weight = Fp8Dequantize(None)._dequantize_one(codes, scales)
    found.add("tiles", {"weight": codes, "weight_scale_inv": scales}, weight)
    blocks = torch.randint(256, (2, shape[0] // 2, shape[1] // 32, 16), dtype=torch.uint8)
    powers = torch.randint(110, 130, blocks.shape[:-1], dtype=torch.uint8)
    found.stored |= {"experts_blocks": blocks, "experts_scales": powers}
    found.values["experts"] = convert_moe_packed_tensors(blocks, powers).transpose(1, 2)
    yield found.saved()


def bitsandbytes(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    found = Checkpoint(folder / "bitsandbytes.safetensors")
    layers: dict[str, tuple[torch.dtype, tuple[int, int], dict[str, Any]]] = {
        "nf4": (torch.float32, (shape[0] + 1, shape[1] + 1), {"quant_type": "nf4"}),
        # Where blocks run from row to row, the library's scalar path reads code 8 as -0.
        "fp4": (torch.half, (shape[0] // 2, shape[1] * 2), {"quant_type": "fp4", "blocksize": 128}),
        "nested": (torch.bfloat16, shape, {"quant_type": "nf4", "compress_statistics": True}),
        "wide": (torch.float32, shape, {"quant_type": "nf4", "quant_storage": torch.bfloat16}),
    }
    for layer, (dtype, size, options) in layers.items():
        codes, state = bnb.functional.quantize_4bit(_linear(size, dtype).weight.data, **options)
        stored = {f"weight.{key}": part for key, part in state.as_dict(packed=True).items()}
        values = bnb.functional.dequantize_4bit(codes, state)
        found.add(layer, {"weight": codes} | stored, values)
    codes, largest, _ = bnb.functional.int8_vectorwise_quant(_linear(shape, torch.half).weight.data)
    values = bnb.functional.int8_vectorwise_dequant(codes, largest)
    found.add("int8", {"weight": codes, "SCB": largest}, values)
    yield found.saved()


def torchao(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    def quantized(config: Any, dtype: torch.dtype = torch.bfloat16) -> Any:
        model = nn.Sequential(_linear(shape, dtype))
        ao.quantize_(model, config)
        return model.state_dict()["0.weight"]

    def floats(dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
        return _linear(shape, dtype).weight.data

    int4 = torch.int4  # type: ignore[attr-defined]
    asymmetric = ao.MappingType.ASYMMETRIC
    newer = {
        "int8": quantized(ao.Int8WeightOnlyConfig(version=2)),
        "float8": quantized(ao.Float8WeightOnlyConfig()),
        "int4": quantized(ao.IntxWeightOnlyConfig(int4, ao.PerGroup(32), asymmetric)),
    }
    whole = torch.tensor(1.234e-4)
    every = newer | {
        "affine": quantized(ao.Int8WeightOnlyConfig(group_size=32), torch.float32),
        "dynamic": quantized(ao.Int8DynamicActivationInt8WeightConfig()),
        "float_zeros": quantized(ao.Int8DynamicActivationInt4WeightConfig(), torch.float32),
        "mxfp4": MXTensor.to_mx(floats(), torch.float4_e2m1fn_x2),
        "mxfp6": MXTensor.to_mx(floats(), "fp6_e3m2"),
        "mxfp8": MXTensor.to_mx(floats(torch.float32), torch.float8_e4m3fn),
        "nvfp4": NVFP4Tensor.to_nvfp4(floats(), per_tensor_scale=whole),
        "swizzled": NVFP4Tensor.to_nvfp4(floats(torch.float32), is_swizzled_scales=True),
    }
    for name, weights in (("torchao.pt", every), ("torchao.safetensors", newer)):
        found = Checkpoint(folder / name)
        state = {f"{layer}.weight": weight for layer, weight in weights.items()}
        for key, weight in state.items():
            found.values[key] = getattr(weight, "original_weight_tensor", weight).dequantize()
        if weights is every:
            torch.save(state, found.path)
        else:
            flat, metadata = flatten_tensor_state_dict(state)
            save_file(flat, found.path, metadata)
        yield found


def training(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3),
        nn.BatchNorm2d(4),
        nn.Flatten(),
        nn.Linear(4, shape[1]),
        _linear(shape, torch.float32),
    )
    eager.fuse_modules_qat(model, ["0", "1"], inplace=True)
    model.qconfig = eager.get_default_qat_qconfig("x86")
    model[3].qconfig = eager.get_default_qat_qconfig("qnnpack")
    eager.prepare_qat(model, inplace=True)
    for _ in range(3):
        model(torch.randn(8, 2, 3, 3))
    model.eval().apply(eager.disable_observer)
    found = Checkpoint(folder / "training.pt")
    torch.save(model.state_dict(), found.path)
    for layer in ("0", "3", "4"):
        model.get_submodule(f"{layer}.weight_fake_quant").register_forward_hook(
            lambda _module, _input, output, name=f"{layer}.weight": found.values.update(
                {name: output.detach()}
            )
        )
    model(torch.randn(1, 2, 3, 3))
    yield found


def write_gguf(path: Path, tensors: dict[str, tuple[Any, str]]) -> Checkpoint:
    """Each tensor is floats, with the name of the type to store it in."""
    found = Checkpoint(path)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_custom_alignment(64)
    writer.add_token_list(["<s>", "é", "the"])
    writer.add_token_scores([0.0, -1.0, -2.0])
    for name, (values, kind) in tensors.items():
        stored = owners.gguf_type(kind)
        if kind in ("f32", "f16", "bf16"):
            packed = gguf.quantize(values, stored)
        else:
            packed = owners.quantize_in_llama_cpp(values, kind)
        writer.add_tensor(name, packed, raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    for tensor in gguf.GGUFReader(path).tensors:
        values = gguf.dequantize(tensor.data, tensor.tensor_type)
        found.values[tensor.name] = torch.from_numpy(np.array(values))
    return found


def gguf_file(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    rows = max(shape[0] * shape[1] // 256, 2)
    kinds = ("f32", "f16", "bf16", *owners.GGUF_ENCODED, *owners.GGUF_DECODED)
    tensors = {f"{kind}.weight": (torch.randn(rows, 256).numpy(), kind) for kind in kinds}
    tensors["experts.weight"] = torch.randn(2, 3, 32).numpy(), "q4_0"
    yield write_gguf(folder / "types.gguf", tensors)


def checkpoints(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    """`shape` is that of a weight: its rows a multiple of 8, and its columns one of 64."""
    torch.manual_seed(0)
    for library in (
        gptq,
        awq,
        compressed,
        transformers,
        bitsandbytes,
        torchao,
        training,
        gguf_file,
    ):
        yield from library(folder, shape)
