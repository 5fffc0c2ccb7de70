"""Exports models as C and as QDQ ONNX, and runs those beside the models' own frameworks."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import zeropoint as zp
from torch import nn

from ..cases import Array
from ..cpu import has_vnni
from ..graphs import port_cases, ports, tflite_engines, vision_models
from .tflite_files import unpacked
from .torch_files import quantize
from .torch_samples import Mlp
from .truth import Outcome, public_folder, skipped_public

_SEEDS = 3


def _check_c(outcome: Outcome, what: str, case: port_cases.Case, folder: Path) -> None:
    """A file that takes codes in place of floats has only its self-test."""
    options: zp.ExportOptions = {**case.options, "inputs": case.inputs}
    report = case.model.export(folder / "model.c", **options)
    run = case.model.session(**ports.session_options(case.options)).run(case.inputs)
    taken = None if any("works on codes" in note for note in report.notes) else case.inputs
    outputs = ports.run_c(folder / "model.c", taken)
    if outputs and run.exact:
        for ours, theirs in zip(outputs, case.outputs, strict=True):
            outcome.compare(what, ours, theirs)
    elif outputs and not all(map(np.allclose, outputs, run)):
        outcome.problems.append(f"{what}: it is not zeropoint's own run")


def _check_onnx(outcome: Outcome, what: str, case: port_cases.Case) -> None:
    """What the export says of its outputs must be what ONNX Runtime then does."""
    options: zp.ExportOptions = {**case.options, "format": "onnx", "inputs": case.inputs}
    report = case.model.export(**options)
    outputs = ports.run_onnx(report.bytes or b"", case.inputs)
    run = zp.open_model(report.bytes).session(like="onnxruntime", saturate_pairs=not has_vnni())
    predicted = run.run(case.inputs)
    for ours, theirs, move in zip(predicted, outputs, report.output_moves, strict=True):
        if predicted.exact:
            outcome.compare(what, ours, theirs)
        if theirs.size != move.outputs:
            outcome.problems.append(f"{what}: the output has another size")


def _operators(folder: Path) -> Iterator[Outcome]:
    in_c, in_onnx = Outcome("Each operator as C, in each engine"), Outcome("The same as QDQ ONNX")
    for engine, name, make in port_cases.cases():
        for seed in range(_SEEDS):
            case, what = make(seed, folder), f"{engine} {name}, seed {seed}"
            with ports.unless_refused():
                _check_c(in_c, what, case, folder)
            with ports.unless_refused():
                _check_onnx(in_onnx, what, case)
    yield from (in_c, in_onnx)


def _whole(subject: str, case: port_cases.Case, folder: Path, as_onnx: bool = True) -> Outcome:
    outcome = Outcome(f"{subject}: as C" + (" and as ONNX" if as_onnx else ""))
    _check_c(outcome, "C", case, folder)
    if as_onnx:
        _check_onnx(outcome, "ONNX", case)
    return outcome


def _public_inputs(model: zp.Model, name: str) -> Sequence[Array]:
    graph, random = model.graph_as_run(), np.random.default_rng(0)
    values = [value for value in graph.values if value.name in graph.inputs]
    values.sort(key=lambda value: graph.inputs.index(value.name))
    inputs = [random.integers(0, 100, value.shape).astype(value.dtype) for value in values]
    if "transpose" in name:
        output = next(value for value in graph.values if value.name == graph.outputs[0])
        inputs[0] = np.array(output.shape, np.int32)
    return inputs


def _public(folder: Path) -> Iterator[Outcome]:
    public = public_folder()
    if public is None:
        yield skipped_public("Published TFLite models, as C")
        return
    for path in sorted((public / "tflite").glob("*.tflite")):
        model, content = zp.open_model(path), path.read_bytes()
        inputs = list(_public_inputs(model, path.name))
        dtypes = {str(each.dtype) for each in inputs}
        for engine in ("litert-reference" if "uint8" in dtypes else "tflite", "litert"):
            tensors = tflite_engines.run(engine, content, inputs)
            outputs = [tensors[int(index)] for index in unpacked(content).subgraphs[0].outputs]
            case = port_cases.Case(model, inputs, outputs, {"like": engine})
            yield _whole(f"{path.stem}, like {engine}", case, folder, "int16" not in dtypes)


def _pytorch(folder: Path) -> Iterator[Outcome]:
    options: zp.ExportOptions = {"like": "fbgemm", "saturate_pairs": not has_vnni()}
    for name in ("googlenet", "mobilenet_v2"):
        module, images = vision_models.float_model(name, 224)
        module.fuse_model()
        quantize(module, images, "fbgemm")
        image = images[:1]
        case = port_cases.Case(
            zp.open_model(module, image), [image.numpy()], [module(image).numpy()], options
        )
        yield _whole(f"torchvision's {name}, traced", case, folder)
    rows = torch.randn(16, 504)
    mlp: nn.Module = quantize(Mlp((504, 512, 256, 64, 3)), rows, "fbgemm")
    order = "quant,linear1,relu,linear2,relu,linear3,relu,linear4,sigmoid,dequant"
    case = port_cases.Case(
        zp.open_model(mlp.state_dict()),
        [rows.numpy()],
        [mlp(rows).numpy()],
        options | {"order": order},
    )
    yield _whole("504→512→256→64→3, from its state dict", case, folder)


def checks(folder: Path) -> Iterator[Outcome]:
    torch.set_num_threads(1)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        yield from _public(folder)
        yield from _pytorch(folder)
        yield from _operators(folder)
