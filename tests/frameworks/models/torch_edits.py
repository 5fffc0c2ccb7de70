"""Edits a file with zeropoint, and asks PyTorch what changed."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .torch_files import WAYS, save_as
from .torch_fixtures import quantized_net
from .torch_truth import Arrays, arrays_of
from .truth import Outcome, zeropoint


def _complete(module: torch.nn.Module) -> None:
    """PyTorch unpickles a quantized convolution without the fields that every module needs."""
    for name, value in vars(torch.nn.Module()).items():
        vars(module).setdefault(name, value)
    for child in module.children():
        _complete(child)


def _load(path: Path, way: str, blank: Any) -> tuple[Any, dict[str, Any]]:
    """The model in a file, and by layer something that unpacks to its weight and bias."""
    file_format, records = WAYS[way]
    if file_format == "torchscript":
        model = torch.jit.load(path)
    elif records == "modules":
        model = torch.load(path, weights_only=False)
        _complete(model)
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


def check_edit(engine: str, way: str, folder: Path, outcome: Outcome) -> None:
    """Sets one code of each layer, and flips the top bit of another."""
    original, edited = folder / "original.pt", folder / "edited.pt"
    model, example = quantized_net(engine)
    save_as(model, example, way, original)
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
