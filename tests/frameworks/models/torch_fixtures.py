"""One small quantized network, under each engine and in each way that PyTorch saves a model."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.ao import quantization
from torch.ao.nn.quantized import FloatFunctional

from .torch_files import ENGINES, quantize, rewrite, save_script
from .torch_packed_versions import with_conv_version
from .torch_truth import truth_of_model, weight_arrays
from .truth import FIXTURES, Truth


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(3, 3, 3, padding=(2, 1), dilation=(2, 1), groups=3, bias=False)
        self.add = FloatFunctional()
        self.cat = FloatFunctional()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        joined: torch.Tensor = self.cat.cat([self.add.add_relu(self.depthwise(x), x), x], 1)
        return joined


class Net(nn.Module):
    """Each layer takes its input's parameters from another kind of operator."""

    def __init__(self) -> None:
        super().__init__()
        self.quant = quantization.QuantStub()
        self.stem = nn.Sequential(nn.Conv2d(2, 3, (3, 2), (2, 1), (1, 0)), nn.ReLU())
        self.block = Block()
        self.fc = nn.Linear(6, 4)
        self.head = nn.Linear(4, 2)
        self.dequant = quantization.DeQuantStub()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.block(nn.functional.max_pool2d(self.stem(self.quant(x)), [1, 2]))
        x = torch.flatten(nn.functional.adaptive_avg_pool2d(x, (1, 1)), 1)
        result: torch.Tensor = self.dequant(self.head(torch.sigmoid(self.fc(x))))
        return result


class Dynamic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bytes = nn.Embedding(3, 4)
        self.nibbles = nn.EmbeddingBag(3, 4, mode="sum")
        self.first = nn.Linear(4, 6)
        self.halves = nn.Linear(6, 4)
        self.last = nn.Linear(4, 2)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        x = self.bytes(words) + self.nibbles(words, torch.arange(3))
        result: torch.Tensor = self.last(self.halves(self.first(x)))
        return result


def quantized_net(engine: str, qconfig: Any = None) -> tuple[Any, torch.Tensor]:
    """The model, and an input for it."""
    torch.manual_seed(ENGINES.index(engine))
    images = torch.randn(32, 2, 5, 5)
    return quantize(Net(), images, engine, [["stem.0", "stem.1"]], qconfig), images[:1]


def net_truth(model: Any, example: torch.Tensor, file_format: str, records: str) -> Truth:
    truth = truth_of_model(model, example, file_format, records)
    truth.reduce_range = truth.engine in ("fbgemm", "x86")
    frozen_names = {"quant": "quantize", "block.add": "add_relu", "block.cat": "cat"}
    for name, frozen_name in frozen_names.items():
        module = model.get_submodule(name)
        output = {"scale": float(module.scale), "zero_point": int(module.zero_point)}
        layer = {"form": "listed", "output": output}
        truth.layers[frozen_name if records == "frozen" else name] = layer
    return truth


def _path(name: str) -> Path:
    return FIXTURES / f"torch_{name}.pt"


def _record_saved() -> None:
    for engine in ENGINES:
        model, example = quantized_net(engine)
        torch.save(model.state_dict(), _path(f"state_{engine}"))
        net_truth(model, example, "pytorch", "state").save(_path(f"state_{engine}"))

    model, example = quantized_net("qnnpack")
    torch.save(model, _path("module"))
    net_truth(model, example, "pytorch", "modules").save(_path("module"))

    # Per tensor, with weight zero points that are not 0.
    affine = quantization.MinMaxObserver.with_args(dtype=torch.qint8)
    qconfig = quantization.QConfig(quantization.default_qconfig.activation, affine)
    model, example = quantized_net("fbgemm", qconfig)
    torch.save(model.state_dict(), _path("legacy"), _use_new_zipfile_serialization=False)
    net_truth(model, example, "pytorch-legacy", "state").save(_path("legacy"))

    torch.save({"epoch": 3, "models": [{7: model.state_dict()}]}, _path("checkpoint"))
    truth_of_model(model, example, "pytorch", "state", "models.0.7.").save(_path("checkpoint"))


def _record_scripts() -> None:
    for engine in ("fbgemm", "onednn"):
        model, example = quantized_net(engine)
        save_script(torch.jit.trace(model, example), _path(f"traced_{engine}"))
        net_truth(model, example, "torchscript", "code").save(_path(f"traced_{engine}"))

    model, example = quantized_net("x86")
    save_script(torch.jit.script(model), _path("scripted"))
    net_truth(model, example, "torchscript", "code").save(_path("scripted"))

    model, example = quantized_net("qnnpack")
    frozen = torch.jit.freeze(torch.jit.script(model))
    for version in (1, 2, 3):
        path = _path(f"frozen_v{version}")
        save_script(frozen, path)
        if version != 2:
            rewrite(path, with_conv_version(version, path))
        if not torch.equal(torch.jit.load(path)(example), model(example)):
            raise ValueError(f"PyTorch reads another model from {path.name}")
        net_truth(model, example, "torchscript", "frozen").save(path)


def _record_dynamic() -> None:
    torch.manual_seed(4)
    torch.backends.quantized.engine = "fbgemm"
    qconfigs = {
        "bytes": quantization.float_qparams_weight_only_qconfig,
        "nibbles": quantization.float_qparams_weight_only_qconfig_4bit,
        "first": quantization.default_dynamic_qconfig,
        "halves": quantization.float16_dynamic_qconfig,
        "last": quantization.per_channel_dynamic_qconfig,
    }
    model = quantization.quantize_dynamic(Dynamic().eval(), qconfigs)
    words = torch.tensor([2, 0, 1])
    torch.save(model.state_dict(), _path("dynamic"))
    save_script(torch.jit.script(model), _path("dynamic_scripted"))
    for name, file_format in (("dynamic", "pytorch"), ("dynamic_scripted", "torchscript")):
        truth = truth_of_model(model, words, file_format, "state")
        for table, dtype in (("bytes", "uint8"), ("nibbles", "uint4")):
            truth.arrays |= weight_arrays(table, model.get_submodule(table))
            truth.layers[table] = {"form": "listed", "weight": {"dtype": dtype}}
        truth.save(_path(name))


def record() -> None:
    _record_saved()
    _record_scripts()
    _record_dynamic()
