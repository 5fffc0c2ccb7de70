"""Whole ONNX models in ONNX Runtime: each operator alone, random graphs, and published models."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download

from ..cases import Array
from ..cpu import has_vnni
from ..graphs import onnx_net, vision_models
from ..graphs.check import CASES, SEED, Run
from ..graphs.onnx_graphs import FORMS, operators_of, random_graph, side_by_side
from .truth import Outcome, zeropoint

_OPTIONS = () if has_vnni() else ("--saturate-pairs",)
_TRANSFORMER = "Xenova/all-MiniLM-L6-v2"


def _check(
    outcome: Outcome, what: str, content: bytes, form: str, inputs: Sequence[Array], path: Path
) -> Run:
    """As it is written, and again with its intermediate tensors as outputs."""
    for model in (onnx_net.exposing(content, ["QuantizeLinear"] if form == "qdq" else []), content):
        path.write_bytes(model)
        run = Run(path, inputs, *_OPTIONS)
        run.check(outcome, what, onnx_net.run(model, inputs))
    return run


def _generated(form: str, dtype: str, path: Path) -> Iterator[Outcome]:
    subject = f"onnxruntime, {form}, {dtype}"
    alone = Outcome(f"{subject}: {len(operators_of(form))} kinds of operator on one input")
    for seed in range(SEED, SEED + CASES):
        net = side_by_side(form, dtype, seed, (2, 13, 17, 19))
        _check(alone, f"seed {seed}", net.finish(), form, net.inputs, path)
    yield alone
    if form != "float":
        chained = Outcome(f"{subject}: {5 * CASES} random graphs")
        for seed in range(SEED, SEED + 5 * CASES):
            net = random_graph(form, dtype, seed)
            _check(chained, f"seed {seed}", net.finish(), form, net.inputs, path)
        yield chained


def _vision(name: str, folder: Path) -> Iterator[Outcome]:
    quantized = folder / "quantized.onnx"
    for form, dtype in FORMS[:3]:
        image = vision_models.quantize_for_onnx(name, form, dtype, quantized)
        outcome = Outcome("")
        run = _check(outcome, name, quantized.read_bytes(), form, [image], quantized)
        outcome.subject = f"onnxruntime, {form}, {dtype}: torchvision's {name}" + (
            "" if run.result["exact"] else ", up to its first inexact layer"
        )
        yield outcome


def _transformer(folder: Path) -> Outcome:
    """One ulp can flip a code, so each integer layer is run on ONNX Runtime's own input."""
    subject = f"onnxruntime: {_TRANSFORMER}'s integer layers"
    try:
        content = Path(hf_hub_download(_TRANSFORMER, "onnx/model_quantized.onnx")).read_bytes()
    except OSError as error:
        return Outcome(subject, skipped=f"it cannot be fetched ({type(error).__name__})")
    tokens = np.random.default_rng(SEED).integers(1000, 20000, (1, 128))
    inputs = [tokens, np.ones_like(tokens), np.zeros_like(tokens)]
    path, dump = folder / "transformer.onnx", folder / "theirs.npz"
    path.write_bytes(content)
    ours = Run(path, inputs, *_OPTIONS).tensor("output_0").mean(axis=1)[0]
    theirs = onnx_net.run(content, inputs)["last_hidden_state"].mean(axis=1)[0]
    cosine = ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)
    outcome = Outcome(
        f"{subject}; pooled cosine {cosine:.4f}",
        problems=[] if cosine > 0.99 else ["it is far off"],
    )

    tensors = onnx_net.run(onnx_net.exposing(content), inputs)
    np.savez(dump, allow_pickle=False, **tensors)
    found = zeropoint(
        "run", path, folder / "inputs.npz", *_OPTIONS, "--expect", dump, may_differ=True
    )
    own_counts = {
        it["layer"].partition(":")[0]: it["own_count"]
        for it in found["differences"]
        if it["own_count"] != 0
    }
    for node in onnx.load_from_string(content).graph.node:
        if node.op_type in ("MatMulInteger", "DynamicQuantizeLinear", "DequantizeLinear"):
            outcome.compared += sum(tensors[name].size for name in node.output)
            if node.name in own_counts:
                outcome.problems.append(f"{node.name}: {own_counts[node.name]} values differ")
    return outcome


def checks(folder: Path) -> Iterator[Outcome]:
    logging.disable(logging.WARNING)  # the quantizer's advice
    for form, dtype in FORMS:
        yield from _generated(form, dtype, folder / "model.onnx")
    for name in vision_models.NAMES:
        yield from _vision(name, folder)
    yield _transformer(folder)
