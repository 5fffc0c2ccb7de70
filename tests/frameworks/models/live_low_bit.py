"""A million values for each number format and packing, SmolLM2 as GGUF, and PT2E's ResNet-18."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import zeropoint as zp
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from ..graphs import vision_models
from ..low_bit import checkpoints, onnx_weights, owners, pt2e
from .truth import Outcome

_MILLION = 2**20
# These libraries show their weights only as a product, which loses the sign of a zero.
_BY_PRODUCT = ("gptq", "gptq_wrapping", "n_bits")


def _bits(values: Any) -> Any:
    """So that -0 is not 0. NaNs count as one."""
    floats = np.asarray(values, np.float32)
    return np.where(np.isnan(floats), np.float32("nan"), floats).view(np.uint32)


def _formats(seed: int) -> Iterator[Outcome]:
    outcomes: dict[str, Outcome] = {}
    for name in ("float16", "bfloat16", *owners.SMALL_FLOATS):
        outcomes[name] = Outcome(name)
        outcomes[name].compare("levels", _bits(zp.levels_of(name)), _bits(owners.levels_of(name)))
    for case in owners.cases(_MILLION, seed):
        outcome = outcomes.setdefault(case.format, Outcome(case.format))
        if case.input is None:
            tensor = zp.from_packed(case.packed, format=case.format, shape=case.values.shape)
        else:
            tensor = zp.encode(case.input, format=case.format, like=case.rule)
            outcome.compare(f"the bytes of {case.rule}", tensor.packed, case.packed)
            outcome.compared -= case.packed.size
        outcome.compare(f"the values of {case.rule}", _bits(zp.decode(tensor)), _bits(case.values))
    yield from outcomes.values()


def _compare_file(subject: str, found: checkpoints.Checkpoint) -> Outcome:
    outcome = Outcome(subject)
    model = zp.open_model(found.path, gptq_wraps="gptq_wraps" in found.options)
    for name, values in found.values.items():
        ours = model.values(name)
        ours = ours + np.float32(0) if found.path.stem in _BY_PRODUCT else ours
        outcome.compare(name, _bits(ours), _bits(values.float().numpy()))
    for name, codes in found.codes.items():
        outcome.compare(f"the codes of {name}", model.unpack(name).codes, codes.numpy())
    return outcome


def _language_model(folder: Path) -> Iterator[Outcome]:
    """Each matrix takes the next type that its rows fit. llama.cpp quantizes them, and so do we."""
    file = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "model.safetensors")
    tensors: dict[str, tuple[Any, str]] = {}
    turns = dict.fromkeys((owners.GGUF_ENCODED, owners.GGUF_DECODED), 0)
    for name, weight in load_file(file).items():
        kinds = owners.GGUF_DECODED if weight.shape[-1] % 256 == 0 else owners.GGUF_ENCODED
        turns[kinds] += weight.dim() > 1
        kind = kinds[turns[kinds] % len(kinds)] if weight.dim() > 1 else "f32"
        tensors[name] = weight.float().numpy(), kind
    found = checkpoints.write_gguf(folder / "smollm2.gguf", tensors)
    yield _compare_file("SmolLM2-135M as GGUF, decoded", found)

    outcome = Outcome("SmolLM2-135M, encoded as llama.cpp does")
    for name, (values, kind) in tensors.items():
        if kind in owners.GGUF_ENCODED:
            theirs = owners.quantize_in_llama_cpp(values, kind).ravel()
            outcome.compare(name, zp.encode(values, format=kind).packed, theirs)
            outcome.compared += values.size - theirs.size
    yield outcome


def _resnet(folder: Path) -> Iterator[Outcome]:
    """Each layer gets PyTorch's input, and may be one off only where a float sum meets a tie."""
    module, images = vision_models.float_model("resnet18", 224)
    with torch.no_grad():
        found = pt2e.export(module, images[:2], pt2e.quantizers()["xnnpack"], folder / "resnet.pt2")
    model = zp.open_model(found.path)
    outcome = Outcome("ResNet-18 from PT2E: its weights")
    for name, values in found.weights.items():
        outcome.compare(name, _bits(model.values(name)), _bits(values.numpy()))
    yield outcome

    nodes = {node.name: node for node in model.graph_as_run().nodes}
    moved = Outcome("")
    differing = 0
    for layer in (each for each in model.layers if each.form == "requantized"):
        given, result = nodes[layer.name].inputs[0], nodes[layer.name].outputs[0]
        ours = model.run(layer.name, found.codes[given].numpy(), like="qnnpack").codes
        assert ours is not None
        steps = np.abs(ours.codes.astype(int) - found.codes[result].numpy())
        moved.compare(layer.name, steps > 1, np.zeros(steps.shape, bool))
        differing += int(np.count_nonzero(steps))
    moved.subject = (
        f"Its layers in integers, within one of PyTorch's floats ({differing:,} are one off)"
    )
    yield moved


def checks(folder: Path) -> Iterator[Outcome]:
    with warnings.catch_warnings(action="ignore"):
        yield from _formats(int(os.environ.get("SEED", 1)))
        for library in (checkpoints, onnx_weights):
            for found in library.checkpoints(folder, (1024, 1024)):
                yield _compare_file(found.path.name, found)
        yield from _language_model(folder)
        yield from _resnet(folder)
