"""Full-size PyTorch models, other projects' files, and edits that PyTorch loads."""

import pickle
import types
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from torch import nn
from torch.ao import quantization
from torch.ao.quantization import quantize_fx

from .torch_dataflow import Probes
from .torch_files import ENGINES, MADE_WITH, quantize
from .torch_fixtures import Net, quantized_net
from .torch_samples import Mlp
from .torch_truth import Arrays, arrays_of, calls_of, params_of, truth_of_model, truth_of_tensors
from .truth import Outcome, Truth, public_folder, skipped_public, zeropoint

# For each way to save: the format that it gives, and how much of the model it records.
_WAYS = {
    "state dict": ("pytorch", "state"),
    "legacy state dict": ("pytorch-legacy", "state"),
    "module": ("pytorch", "modules"),
    "legacy module": ("pytorch-legacy", "modules"),
    "traced": ("torchscript", "code"),
    "scripted": ("torchscript", "code"),
    "frozen": ("torchscript", "frozen"),
}


def _save(model: nn.Module, example: torch.Tensor, way: str, path: Path) -> None:
    file_format, records = _WAYS[way]
    if file_format == "torchscript":
        script = torch.jit.script(model) if way == "scripted" else torch.jit.trace(model, example)
        torch.jit.save(torch.jit.freeze(script) if way == "frozen" else script, path)
    else:
        saved = model.state_dict() if records == "state" else model
        torch.save(saved, path, _use_new_zipfile_serialization=file_format == "pytorch")


def _check_model(
    subject: str, model: nn.Module, example: torch.Tensor, ways: list[str], folder: Path
) -> Iterator[Outcome]:
    for way in ways:
        _save(model, example, way, folder / "model.pt")
        truth = truth_of_model(model, example, *_WAYS[way])
        if way == "state dict" and len(truth.runs) > 10:
            truth.runs = truth.runs[::10]
        yield truth.check(folder / "model.pt", f"{subject}, {way}")


def _check_googlenet(folder: Path) -> Iterator[Outcome]:
    torch.manual_seed(0)
    model = torchvision.models.quantization.googlenet(aux_logits=False, init_weights=True)
    images = torch.randn(4, 3, 64, 64)
    # Random weights need the statistics of their own activations, or the signal dies out.
    torch.optim.swa_utils.update_bn([images], model)
    model.eval().fuse_model()
    quantize(model, images, "fbgemm")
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
        _save(model, example, "traced", folder / "model.pt")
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
    return truth_of_tensors(saved, "pytorch" if is_zip else "pytorch-legacy")


def _load(path: Path, way: str, blank: Any) -> tuple[Any, dict[str, Any]]:
    """The model in a file, and by layer something that unpacks to its weight and bias."""
    file_format, records = _WAYS[way]
    if file_format == "torchscript":
        model = torch.jit.load(path)
    elif records == "modules":
        model = torch.load(path, weights_only=False)
    else:
        model = blank
        model.load_state_dict(torch.load(path, weights_only=False))
    if way == "frozen":
        constants = model.code_with_constants[1].const_mapping
        return model, {name: it.__getstate__()[0] for name, it in constants.items()}
    packs = {name: it._weight_bias() for name, it in model.named_modules() if _is_layer(name, it)}
    return model, packs


def _is_layer(name: str, module: Any) -> bool:
    return hasattr(module, "_packed_params") and hasattr(module, "_weight_bias") and bool(name)


def _arrays_in(packs: dict[str, Any]) -> Arrays:
    arrays: Arrays = {}
    for name, pack in packs.items():
        # A frozen convolution's state is ("2", [config, weight], [bias]).
        weight, bias = (pack[1][1], pack[2][0]) if isinstance(pack[0], str) else pack
        name = name.removesuffix("._packed_params")
        arrays |= arrays_of(f"{name}.weight", weight)
        arrays |= arrays_of(f"{name}.bias", bias) if bias is not None else {}
    return arrays


def _check_edit(engine: str, way: str, folder: Path, outcome: Outcome) -> None:
    """Sets one code of each layer, and flips the top bit of another."""
    original, edited = folder / "original.pt", folder / "edited.pt"
    model, example = quantized_net(engine)
    _save(model, example, way, original)
    expected = _arrays_in(_load(original, way, quantized_net(engine)[0])[1])
    weights = [name for name in expected if name.endswith(".weight")]
    changes = []
    for name in weights:
        codes = expected[name]
        first, last = [0, 1, 1, 0][: codes.ndim], [length - 1 for length in codes.shape]
        first[1] %= codes.shape[1]
        codes[*first] = 7 if codes[*first] != 7 else 0
        codes[*last] ^= -128
        changes += ["--set", f"{name}{first}={codes[*first]}", "--flip", f"{name}{last}:7"]
    zeropoint("edit", original, "-o", edited, *changes)

    loaded, packs = _load(edited, way, quantized_net(engine)[0])
    for name, array in _arrays_in(packs).items():
        outcome.compare(f"{name} ({engine}, {way})", array, expected[name])
    if len(weights) != 4 or torch.equal(loaded(example), model(example)):
        outcome.problems.append(f"{engine}, {way}: the output does not show edits to four layers")
    old, new = (np.frombuffer(_content_of(path), np.uint8) for path in (original, edited))
    if old.size != new.size or np.count_nonzero(old != new) != 2 * len(weights):
        outcome.problems.append(f"{engine}, {way}: other bytes changed too")


def _content_of(path: Path) -> bytes:
    """Without an archive's checksums, which reading it verifies."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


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
        for way in _WAYS:
            _check_edit(engine, way, folder, outcome)
        yield outcome
