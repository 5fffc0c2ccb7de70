"""PyTorch's operations on whole tensors."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
import torch.ao.quantization.fx._decomposed  # registers the decomposed operators

from .cases import Array, Case, Flat, Params, Quantized, code_range
from .draw import Draw, as_float32
from .rules import Rule

DTYPES = {
    "uint8": torch.quint8,
    "int8": torch.qint8,
    "int32": torch.qint32,
    "uint4": torch.quint4x2,
}
_DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
_FAKE_DTYPES = ("uint8", "int8", "uint4", "int4", "uint16", "int16", "uint2", "int2")

# The types that each scheme can store.
_SCHEMES = {
    "per tensor": ("uint8", "int8", "uint4", "int32"),
    "per channel": ("uint8", "int8", "int8", "int32"),
    "float zero point": ("uint8", "int8", "uint8", "uint4"),
}


def to_torch(tensor: Quantized) -> torch.Tensor:
    params = tensor.params
    codes = torch.from_numpy(tensor.codes.astype(params.dtype))
    if params.axis is None:
        return torch._make_per_tensor_quantized_tensor(
            codes, params.only_scale, params.only_zero_point
        )
    return torch._make_per_channel_quantized_tensor(codes, *_channel_params(params), params.axis)


def from_torch(tensor: torch.Tensor) -> Quantized:
    dtype = _DTYPE_NAMES[tensor.dtype]
    if tensor.qscheme() == torch.per_tensor_affine:
        params = Params.per_tensor(dtype, tensor.q_scale(), tensor.q_zero_point())
    else:
        scales, zero_points = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
        params = Params(
            dtype, scales.double().numpy(), zero_points.numpy(), tensor.q_per_channel_axis()
        )
    codes = tensor.int_repr().numpy()
    if dtype == "uint4":
        nibbles = np.stack([codes.ravel() & 15, codes.ravel() >> 4], axis=1)
        codes = nibbles.ravel()[: tensor.numel()].reshape(tensor.shape)
    return Quantized(codes, params)


def _channel_params(params: Params) -> tuple[torch.Tensor, torch.Tensor]:
    scales = torch.from_numpy(params.scale)
    return scales.float() if params.float_zero_point else scales, torch.tensor(params.zero_point)


def _random_input(draw: Draw, scheme: str, dtype: str, *, doubles: bool) -> tuple[Array, Params]:
    axis = None if scheme == "per tensor" else draw.cycle([0, 1, 2])
    shape = draw.shape(axis)
    params = draw.params(dtype, shape, axis, doubles=doubles)
    if scheme == "float zero point":
        count = len(params.zero_point)
        fractions = draw.rng.random(count) * (draw.rng.random(count) < 0.7)
        zero_points = (params.zero_point + fractions).clip(*code_range(dtype)).astype(np.float32)
        params = Params(dtype, as_float32(params.scale), zero_points, axis, float_zero_point=True)
    return draw.near_ties(params, shape), params


def _quantize_with(values: Array, params: Params) -> torch.Tensor:
    x, dtype = torch.from_numpy(values), DTYPES[params.dtype]
    if params.axis is None:
        return torch.quantize_per_tensor(x, params.only_scale, params.only_zero_point, dtype)
    return torch.quantize_per_channel(x, *_channel_params(params), params.axis, dtype)


def _take_next_engine(draw: Draw) -> str:
    """Makes each engine the current one in turn, and returns the name of its rule."""
    like = draw.cycle(["pytorch", "qnnpack", "onednn", "fbgemm", "x86"])
    torch.backends.quantized.engine = "x86" if like == "pytorch" else like
    return like


def _quantize(scheme: str, draw: Draw) -> Case:
    like = _take_next_engine(draw)
    x, params = _random_input(draw, scheme, draw.cycle(_SCHEMES[scheme]), doubles=True)
    result = _quantize_with(x, params)
    return {
        "op": "quantize",
        "like": like,
        "input": x,
        "params": params,
        "expected": Flat(from_torch(result).codes),
        "packed": Flat(result.int_repr().numpy()) if params.dtype == "uint4" else None,
    }


def _dequantize(scheme: str, draw: Draw) -> Case:
    like = _take_next_engine(draw)
    # Quantizing is the only way to make a 4-bit tensor.
    x, params = _random_input(draw, scheme, draw.cycle(_SCHEMES[scheme]), doubles=True)
    tensor = _quantize_with(x, params)
    return {
        "op": "dequantize",
        "like": like,
        "input": Quantized(from_torch(tensor).codes, params),
        "expected": Flat(tensor.dequantize().numpy()),
    }


def _fake_quantize(scheme: str, draw: Draw) -> Case:
    dtype = draw.cycle(_FAKE_DTYPES)
    x, params = _random_input(draw, scheme, dtype, doubles=scheme == "per tensor")
    low, high = code_range(dtype)
    if dtype.endswith("8") and draw.chance(0.4):
        low, high = draw.pick([(low // 2, high // 2), (low + low % 256 // 128, high - 1)])
        zero_points = params.zero_point.clip(low, high)
        params = replace(params, zero_point=zero_points, quant_min=low, quant_max=high)
    if params.axis is None:
        result = torch.fake_quantize_per_tensor_affine(
            torch.from_numpy(x), params.only_scale, params.only_zero_point, low, high
        )
    else:
        scales, zeros = _channel_params(params)
        zeros = zeros if params.float_zero_point else zeros.int()
        result = torch.fake_quantize_per_channel_affine(
            torch.from_numpy(x), scales.float(), zeros, params.axis, low, high
        )
    return {
        "op": "fake_quantize",
        "like": "pytorch",
        "input": x,
        "params": params,
        "expected": Flat(result.numpy()),
    }


def _decomposed(op: str, scheme: str, draw: Draw) -> Case:
    dtype = draw.cycle(["uint8", "int8", "int16"])
    x, params = _random_input(draw, scheme, dtype, doubles=True)
    operator = getattr(torch.ops.quantized_decomposed, f"{op}_{scheme.replace(' ', '_')}")
    arguments: tuple[object, ...]
    if params.axis is None:
        arguments = (params.only_scale, params.only_zero_point)
    else:
        scales, zero_points = _channel_params(params)
        arguments = (scales.float(), zero_points, params.axis)
    arguments += (*code_range(dtype), getattr(torch, dtype))

    case: Case = {"op": op, "like": "pytorch-decomposed", "input": x, "params": params}
    if op == "dequantize":
        tensor = draw.quantized(params, x.shape)
        case |= {"input": tensor, "params": None}
        x = tensor.codes.astype(dtype)
    return case | {"expected": Flat(operator(torch.from_numpy(x), *arguments).numpy())}


def _multiply(draw: Draw) -> Case:
    params = draw.params(draw.cycle(["uint8", "int8"]), doubles=True)
    tensor = draw.quantized(params, (draw.length(),))
    constant = draw.cycle([1, -1, 0, 1, -1], every=2) * draw.scales(1, doubles=True).item() * 10
    return {
        "op": "multiply",
        "like": "pytorch",
        "input": tensor,
        "constant": constant,
        "expected": from_torch(torch.ops.quantized.mul_scalar(to_torch(tensor), constant)),
    }


def _dynamic_quantize(draw: Draw) -> Case:
    dtype, reduce_range = draw.cycle(["uint8", "int8"]), draw.cycle([False, True], every=2)
    x = draw.dynamic_input((draw.length() // (8 if draw.live else 1) + 1,), 255 >> reduce_range)
    if draw.index % 100 == 4:
        x[:] = 0
    like = _take_next_engine(draw)
    result = torch.quantize_per_tensor_dynamic(torch.from_numpy(x), DTYPES[dtype], reduce_range)
    return {
        "op": "dynamic_quantize",
        "like": like,
        "input": x,
        "dtype": dtype,
        "reduce_range": reduce_range,
        "expected": from_torch(result),
    }


def _decomposed_dynamic(draw: Draw) -> Case:
    dtype = draw.cycle(["uint8", "int8"])
    x = draw.dynamic_input((draw.length() // (8 if draw.live else 1) + 1,), 255)
    ops, given, kind = torch.ops.quantized_decomposed, torch.from_numpy(x), getattr(torch, dtype)
    scale, zero_point = ops.choose_qparams.tensor(given, *code_range(dtype), 2.0**-23, kind)
    codes = ops.quantize_per_tensor.tensor(given, scale, zero_point, *code_range(dtype), kind)
    params = Params.per_tensor(dtype, scale.item(), zero_point.item())
    return {
        "op": "dynamic_quantize",
        "like": "pytorch-decomposed",
        "input": x,
        "dtype": dtype,
        "reduce_range": False,
        "expected": Quantized(codes.numpy(), params),
    }


def rules() -> list[Rule]:
    return [
        *(
            Rule(f"{op} {scheme}", partial(record, scheme), 8)
            for op, record in [
                ("quantize", _quantize),
                ("dequantize", _dequantize),
                ("fake quantize", _fake_quantize),
            ]
            for scheme in _SCHEMES
        ),
        *(
            Rule(f"decomposed {op} {scheme}", partial(_decomposed, op, scheme), count)
            for op, count in [("quantize", 8), ("dequantize", 4)]
            for scheme in ("per tensor", "per channel")
        ),
        Rule("multiply", _multiply, 6),
        Rule("dynamic quantize", _dynamic_quantize, 16),
        Rule("decomposed dynamic quantize", _decomposed_dynamic, 6),
    ]
