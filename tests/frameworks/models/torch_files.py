"""Quantizes models with PyTorch, and writes and rewrites its files."""

import io
import warnings
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.ao import quantization

MADE_WITH = f"PyTorch {torch.__version__}"
ENGINES = ("fbgemm", "x86", "qnnpack", "onednn")
# For each way to save: the format that it gives, and how much of the model it records.
WAYS = {
    "state dict": ("pytorch", "state"),
    "legacy state dict": ("pytorch-legacy", "state"),
    "module": ("pytorch", "modules"),
    "legacy module": ("pytorch-legacy", "modules"),
    "traced": ("torchscript", "code"),
    "scripted": ("torchscript", "code"),
    "frozen": ("torchscript", "frozen"),
}

# PyTorch warns of deprecations, and of the very things that these scripts try on purpose.
warnings.filterwarnings("ignore", module="torch")
for _subject in ("deprecated", "beta state", "oneDNN backend", "cat operator", "type system"):
    warnings.filterwarnings("ignore", message=f"(?s).*{_subject}")


def quantize(
    model: nn.Module,
    inputs: torch.Tensor,
    engine: str,
    fused: Sequence[list[str]] = (),
    qconfig: Any = None,
) -> nn.Module:
    """Calibrates and converts in place, by default with the engine's own qconfig."""
    torch.backends.quantized.engine = engine
    model.eval()
    if fused:
        quantization.fuse_modules(model, list(fused), inplace=True)
    model.qconfig = qconfig or quantization.get_default_qconfig(engine)
    quantization.prepare(model, inplace=True)
    model(inputs)
    quantization.convert(model, inplace=True)
    return model


def rewrite(path: Path, change: Callable[[str, bytes], bytes | None], stored: bool = False) -> None:
    """Passes each entry of an archive through `change`, which drops it by returning None."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.infolist():
            content = change(entry.filename.partition("/")[2], old.read(entry))
            if content is not None:
                new.writestr(
                    zipfile.ZipInfo(entry.filename),
                    content,
                    zipfile.ZIP_STORED if stored else entry.compress_type,
                )


def save_script(module: Any, path: Path) -> None:
    """Saves TorchScript without its debugging entries, which name the files of this machine."""

    def without_paths(name: str, content: bytes) -> bytes | None:
        if name.endswith(".debug_pkl") or name == "traced_inputs.pkl":
            return None
        if b"site-packages" in content or str(Path(__file__).parent).encode() in content:
            raise ValueError(f"{name} of {path.name} holds a path")
        return content

    torch.jit.save(module, path)
    rewrite(path, without_paths)
    torch.jit.load(path)


def save_as(model: nn.Module, example: torch.Tensor, way: str, path: Path) -> None:
    file_format, records = WAYS[way]
    if file_format == "torchscript":
        script = torch.jit.script(model) if way == "scripted" else torch.jit.trace(model, example)
        torch.jit.save(torch.jit.freeze(script) if way == "frozen" else script, path)
    else:
        saved = model.state_dict() if records == "state" else model
        torch.save(saved, path, _use_new_zipfile_serialization=file_format == "pytorch")
