"""Tensors of every kind that torch.save writes, and modules that are only listed."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.ao import quantization
from torch.ao.nn import quantized

from .torch_files import MADE_WITH, rewrite, save_script
from .torch_truth import arrays_of, truth_of_tensors, weight_arrays
from .truth import FIXTURES, Truth


@dataclass
class Stranger:
    """A class that the reader cannot know, with tensors in its arguments and in its state."""

    argument: torch.Tensor
    kept: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Stranger, (self.argument,), {"kept": self.kept}


class Subclass(torch.Tensor):
    pass


def _path(name: str) -> Path:
    return FIXTURES / f"torch_{name}.pt"


def _save(name: str, saved: Any, **options: Any) -> None:
    torch.save(saved, _path(name), **options)
    is_zip = options.get("_use_new_zipfile_serialization", True)
    truth_of_tensors(saved, "pytorch" if is_zip else "pytorch-legacy").save(_path(name))


def _views() -> dict[str, torch.Tensor]:
    base = torch.arange(24, dtype=torch.int16).reshape(2, 3, 4)
    return {
        "permuted": base.permute(2, 0, 1),
        "sliced": base[1, 1:, ::2],
        "repeated": base[0, 0].expand(3, 4),
        "scalar": base[1, 2, 3],
        "empty": base[:0],
    }


def _record_types() -> None:
    x = torch.randn(2, 3) * 50
    whole = x.abs().long()
    _save(
        "types",
        {
            "floats": [x.half(), x.bfloat16(), x.double(), nn.Parameter(x)],
            "integers": (x.char(), whole.byte(), x.int(), x > 0),
            "unsigned": [whole.to(dtype) for dtype in (torch.uint16, torch.uint32, torch.uint64)],
            "subclass": x.as_subclass(Subclass),
            "views": _views(),
        },
        pickle_protocol=5,
    )
    _save("legacy_views", _views(), _use_new_zipfile_serialization=False, pickle_protocol=1)

    x = torch.randn(3, 3)
    scales = torch.tensor([0.1, 0.02, 0.3])
    per_channel = torch.quantize_per_channel
    _save("bare", torch.quantize_per_tensor(x, 0.1, 10, torch.quint8))
    _save(
        "quantized",
        {
            "wide": torch.quantize_per_tensor(x, 1e-6, -70000, torch.qint32),
            "four": torch.quantize_per_tensor(x, 0.25, 8, torch.quint4x2),
            "two": torch.quantize_per_tensor(x, 0.75, 2, torch.quint2x4),
            "columns": per_channel(x, scales.double(), torch.tensor([1, -2, 3]), 1, torch.qint8),
            "float_zero": per_channel(x, scales, torch.tensor([99.5, 128, 7.25]), 0, torch.quint8),
            "transposed": torch.quantize_per_tensor(x, 0.1, 0, torch.qint8).t(),
        },
    )


def _record_other_machines() -> None:
    """PyTorch must still read the same from each file once it is rewritten."""

    def text(value: str) -> bytes:
        return pickle.BINUNICODE + len(value).to_bytes(4, "little") + value.encode()

    def on_gpu(name: str, content: bytes) -> bytes:
        return content.replace(text("cpu"), text("cuda:0")) if name == "data.pkl" else content

    def big_endian(name: str, content: bytes) -> bytes:
        if name.startswith("data/"):
            return np.frombuffer(content, "<u4").byteswap().tobytes()
        return b"big" if name == "byteorder" else content

    state = nn.Sequential(nn.Conv2d(1, 2, 2), nn.Linear(3, 2)).state_dict()
    for name, change in (("cuda", on_gpu), ("big_endian", big_endian)):
        torch.save(state, _path(name))
        rewrite(_path(name), change)
        loaded = torch.load(_path(name), map_location="cpu")
        torch.testing.assert_close(loaded, state, rtol=0, atol=0)
        truth = truth_of_tensors(loaded)
        truth.layers = {"0": {"op": "conv2d", "stride": None}, "1": {"form": "floating"}}
        truth.save(_path(name))


def _record_strangers() -> None:
    first, second = torch.randn(2), torch.randn(3)
    unreadable = {
        "meta": torch.empty(2, 3, device="meta"),
        "sparse": torch.eye(3).to_sparse(),
        "compressed": torch.eye(4).to_sparse_csr(),
        "complex": torch.ones(2, dtype=torch.complex64),
        "float8": torch.ones(5).to(torch.float8_e4m3fn),
    }
    torch.save(
        {"it": Stranger(first, [second]), "array": np.ones(2)} | unreadable, _path("unknown")
    )
    truth_of_tensors({"it.0": first, "it.kept.0": second}).save(_path("unknown"))


def _record_listed() -> None:
    torch.backends.quantized.engine = "fbgemm"
    layers: dict[str, tuple[nn.Module, str]] = {
        "line": (nn.Conv1d(2, 2, 2), "conv1d"),
        "volume": (nn.Conv3d(1, 2, 2), "conv3d"),
        "mirror": (nn.Conv2d(1, 2, 2, padding=1, padding_mode="reflect"), "conv2d"),
        "up": (nn.ConvTranspose2d(2, 3, 2), "conv_transpose2d"),
    }
    model: Any = nn.ModuleDict({name: module for name, (module, _) in layers.items()})
    model.qconfig = quantization.default_qconfig
    model = quantization.convert(quantization.prepare(model.eval()))
    torch.save(model, _path("listed"))
    truth = Truth(MADE_WITH, "pytorch")
    for name, (_, op) in layers.items():
        truth.arrays |= weight_arrays(name, model[name])
        truth.layers[name] = {"op": op, "form": "listed"}
    truth.save(_path("listed"))

    floating: Any = nn.Sequential(
        nn.Conv2d(2, 2, 2, stride=(1, 2), padding=(1, 0), groups=2),
        nn.Conv2d(2, 1, 2, padding="same"),
        quantized.Quantize(0.1, -3, torch.qint8),
    )
    save_script(torch.jit.trace(floating, torch.randn(1, 2, 4, 4)), _path("float_traced"))
    truth = Truth(MADE_WITH, "torchscript")
    for name, parameter in floating.named_parameters():
        truth.arrays |= arrays_of(name, parameter)
    truth.layers = {
        "0": {"form": "floating", "stride": [1, 2], "padding": [1, 0, 1, 0], "groups": 2},
        "1": {"form": "floating", "padding": "same"},
        "2": {"op": "quantize", "output": {"dtype": "int8", "zero_point": -3}},
    }
    truth.save(_path("float_traced"))


def record() -> None:
    torch.manual_seed(0)
    _record_types()
    _record_other_machines()
    _record_strangers()
    _record_listed()
