"""Writes tests/fixtures/low_bit and tests/fixtures/pt2e again, and the page's GGUF samples.

python -m tests.frameworks.low_bit.record
"""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file

from . import checkpoints, onnx_weights, owners, pt2e

_FIXTURES = Path(__file__).parents[2] / "fixtures"
_PAGE = Path(__file__).parents[3] / "web"


def _save(arrays: dict[str, Any], path: Path) -> None:
    save_file({key: np.ascontiguousarray(array) for key, array in arrays.items()}, path)


def _truth_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.truth")


def record_formats(folder: Path) -> None:
    """A key is FORMAT/input, FORMAT/levels, FORMAT/RULE/packed or FORMAT/RULE/values."""
    arrays: dict[str, Any] = {
        f"{name}/levels": owners.levels_of(name) for name in owners.SMALL_FLOATS
    }
    for case in owners.cases(512, seed=0):
        if case.input is not None:
            arrays[f"{case.format}/input"] = case.input
        arrays[f"{case.format}/{case.rule}/packed"] = case.packed
        arrays[f"{case.format}/{case.rule}/values"] = case.values
    _save(arrays, folder / "formats.safetensors")


def record_checkpoints(folder: Path) -> None:
    """A key is values/TENSOR, codes/TENSOR or option/NAME."""
    for library in (checkpoints, onnx_weights):
        for found in library.checkpoints(folder, (8, 64)):
            arrays: dict[str, Any] = {
                f"option/{key}": value for key, value in found.options.items()
            }
            arrays |= {f"values/{key}": each.float().numpy() for key, each in found.values.items()}
            arrays |= {f"codes/{key}": each.byte().numpy() for key, each in found.codes.items()}
            _save(arrays, _truth_of(found.path))


def record_pt2e(folder: Path) -> None:
    for found in pt2e.small_models(folder):
        arrays = {"input": found.input, "output": found.output}
        arrays |= {f"codes/{key}": each for key, each in found.codes.items()}
        arrays |= {f"values/{key}": each for key, each in found.weights.items()}
        _save({key: each.numpy() for key, each in arrays.items()}, _truth_of(found.path))


def record_samples() -> None:
    """Random weights under a language model's names, and one block of each decoded type."""
    torch.manual_seed(1)
    kinds = {
        "token_embd": "q8_0",
        "blk.0.attn_q": "q4_0",
        "blk.0.ffn_down": "q4_k",
        "output": "q6_k",
    }
    tensors = {
        f"{name}.weight": ((torch.randn(8, 256) / 32).numpy(), kind) for name, kind in kinds.items()
    }
    checkpoints.write_gguf(_PAGE / "public/samples/tiny.gguf", tensors)
    weights = (torch.randn(1, 256) / 32).numpy()
    blocks = {
        kind: owners.quantize_in_llama_cpp(weights[:, : 32 if kind == "iq4_nl" else 256], kind)
        for kind in owners.GGUF_DECODED
    }
    digits = {kind: block.tobytes().hex() for kind, block in blocks.items()}
    (_PAGE / "src/views/formats/blocks.json").write_text(json.dumps(digits, indent=2) + "\n")


def main() -> None:
    low_bit, exported = _FIXTURES / "low_bit", _FIXTURES / "pt2e"
    low_bit.mkdir(exist_ok=True)
    exported.mkdir(exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        record_formats(low_bit)
        record_checkpoints(low_bit)
        record_pt2e(exported)
        record_samples()


if __name__ == "__main__":
    main()
