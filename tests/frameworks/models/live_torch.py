"""Full-size PyTorch models, other projects' files, and edits that PyTorch loads."""

import pickle
import types
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.ao import quantization
from torch.ao.quantization import quantize_fx

from ..graphs.vision_models import float_model
from .torch_dataflow import Probes
from .torch_edits import check_edit
from .torch_files import ENGINES, MADE_WITH, WAYS, quantize, save_as
from .torch_fixtures import Net, quantized_net
from .torch_samples import Mlp
from .torch_truth import calls_of, params_of, truth_of_model, truth_of_tensors
from .truth import Outcome, Truth, public_folder, skipped_public


def _check_model(
    subject: str, model: nn.Module, example: torch.Tensor, ways: list[str], folder: Path
) -> Iterator[Outcome]:
    for way in ways:
        save_as(model, example, way, folder / "model.pt")
        truth = truth_of_model(model, example, *WAYS[way])
        if way == "state dict" and len(truth.runs) > 10:
            truth.runs = truth.runs[::10]
        yield truth.check(folder / "model.pt", f"{subject}, {way}")


def quantized_googlenet() -> tuple[nn.Module, torch.Tensor]:
    """With random weights, and the images that it was calibrated on."""
    model, images = float_model("googlenet", 64)
    model.fuse_model()
    return quantize(model, images, "fbgemm"), images


def _check_googlenet(folder: Path) -> Iterator[Outcome]:
    model, images = quantized_googlenet()
    ways = ["state dict", "traced"]
    yield from _check_model("Quantized GoogLeNet", model, images[:1], ways, folder)


def _check_networks(folder: Path) -> Iterator[Outcome]:
    torch.manual_seed(0)
    rows = torch.randn(64, 504)
    for engine in ENGINES:
        model = quantize(Mlp((504, 512, 256, 64, 1)), rows, engine)
        subject = f"504→512→256→64→1 under {engine}"
        yield from _check_model(subject, model, rows[:8], ["state dict", "traced"], folder)

    torch.backends.quantized.engine = "fbgemm"
    images = torch.randn(8, 2, 5, 5)
    mapping = quantization.get_default_qconfig_mapping("fbgemm")
    prepared = quantize_fx.prepare_fx(Net().eval(), mapping, (images,))
    prepared(images)
    model = quantize_fx.convert_fx(prepared)
    yield from _check_model("FX graph mode", model, images, ["state dict", "scripted"], folder)


def _check_dataflow(folder: Path) -> Iterator[Outcome]:
    for engine in ("fbgemm", "qnnpack"):
        torch.backends.quantized.engine = engine
        model, example = Probes().eval(), torch.randn(1, 4, 4, 4)
        save_as(model, example, "traced", folder / "model.pt")
        layers = {call.name: {"input": params_of(call.input)} for call in calls_of(model, example)}
        subject = f"Input parameters after {len(layers)} operators, under {engine}"
        outcome = Truth(MADE_WITH, "torchscript", layers=layers).check(folder / "model.pt", subject)
        outcome.compared += len(layers)
        yield outcome


class _TensorsOnly(pickle.Unpickler):
    """Stands in for weights_only, which knows pickle protocol 2 alone."""

    def find_class(self, module: str, name: str) -> Any:
        rebuilds = module == "torch._utils" and name.startswith("_rebuild_")
        if not rebuilds and (module, name) != ("collections", "OrderedDict"):
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed")
        return super().find_class(module, name)


def _truth_of_public(path: Path) -> Truth:
    is_zip = zipfile.is_zipfile(path)
    if is_zip and any(it.endswith("/constants.pkl") for it in zipfile.ZipFile(path).namelist()):
        return truth_of_tensors(torch.jit.load(path).state_dict(), "torchscript")
    restricted = types.SimpleNamespace(
        __name__="pickle",
        Unpickler=_TensorsOnly,
        load=lambda file, **options: _TensorsOnly(file, **options).load(),
    )
    saved = torch.load(path, "cpu", restricted, weights_only=False)
    if isinstance(saved, dict) and "weight" in saved and saved["weight"].ndim in (2, 4):
        # The state of a lone layer, which has no path and so is called "model".
        saved = {f"model.{key}" if key in ("weight", "bias") else key: saved[key] for key in saved}
    return truth_of_tensors(saved, "pytorch" if is_zip else "pytorch-legacy")


def checks(folder: Path) -> Iterator[Outcome]:
    yield from _check_googlenet(folder)
    yield from _check_networks(folder)
    yield from _check_model("A small network", *quantized_net("fbgemm"), ["legacy module"], folder)
    yield from _check_dataflow(folder)

    if public := public_folder():
        for path in sorted((public / "pytorch").iterdir()):
            yield _truth_of_public(path).check(path, f"pytorch/{path.name}")
    else:
        yield skipped_public("Other projects' PyTorch files")

    for engine, granularity in (("fbgemm", "channel"), ("qnnpack", "tensor")):
        outcome = Outcome(f"PyTorch loads edited files, quantized per {granularity}")
        # PyTorch cannot load a legacy module at all: it packs the weights before it has read them.
        for way in (way for way in WAYS if way != "legacy module"):
            check_edit(engine, way, folder, outcome)
        yield outcome
