"""Whole PyTorch models in each engine: each operator alone, random graphs, and torchvision's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.ao import quantization
from torch.ao.quantization import quantize_fx

from ..cases import Array
from ..graphs import torch_net, vision_models
from ..graphs.check import CASES, SEED, Run
from ..graphs.torch_graphs import ENGINES, operators_of, options_for, random_graph, side_by_side
from ..graphs.torch_hooks import dump_of
from .torch_files import quantize, save_as
from .torch_samples import Mlp
from .truth import Outcome, zeropoint


def _check_net(outcome: Outcome, seed: int, engine: str, net: torch_net.Net, model: Path) -> None:
    net.save(model)
    given = net.values[0].numpy()
    Run(model, [given], *options_for(engine)).check(
        outcome, f"seed {seed}", torch_net.run(engine, model, given)
    )


def _generated(engine: str, dtype: str, model: Path) -> Iterator[Outcome]:
    torch.backends.quantized.engine = engine
    names = operators_of(engine, dtype)
    alone = Outcome(f"{engine}, {dtype}: {len(names)} kinds of operator on one input")
    for seed in range(SEED, SEED + CASES):
        net = side_by_side(names, dtype, seed, (2, (16, 43, 6)[seed % 3], 12, 10))
        _check_net(alone, seed, engine, net, model)
    yield alone
    # With qint8, qnnpack corrupts its own heap in some chains.
    if dtype != "float32" and (engine, dtype) != ("qnnpack", "int8"):
        chained = Outcome(f"{engine}, {dtype}: {5 * CASES} random graphs")
        for seed in range(SEED, SEED + 5 * CASES):
            _check_net(chained, seed, engine, random_graph(names, dtype, seed), model)
        yield chained


def _check_saved(
    outcome: Outcome, engine: str, way: str, model: nn.Module, given: torch.Tensor, path: Path
) -> None:
    """Freezing drops the modules' names, so then only the output is compared."""
    save_as(model, given, way, path)
    run = Run(path, [given.numpy()], *options_for(engine))
    if not run.result["exact"]:
        outcome.problems.append(f"{way}: not exact: {run.result['notes']}")
    layers = {node["name"] for node in run.graph["nodes"]}
    theirs: dict[str, Array] = {
        name: x for name, x in dump_of(model, given).items() if name in layers
    }
    run.check(outcome, way, theirs | torch_net.run(engine, path, given.numpy()))


def _vision(name: str, engine: str, path: Path) -> Outcome:
    model, images = vision_models.float_model(name, 224)
    model.fuse_model()
    quantize(model, images, engine)
    outcome = Outcome(f"{engine}: torchvision's {name}, traced, scripted and frozen")
    # Twice the calibrated range reaches the codes that saturate.
    for way, given in (
        ("traced", images[:1]),
        ("scripted", 2 * images[1:2]),
        ("frozen", images[2:]),
    ):
        _check_saved(outcome, engine, way, model, given, path)
    return outcome


def _fx(name: str, engine: str, path: Path) -> Outcome:
    torch.backends.quantized.engine = engine
    model, images = vision_models.float_model(name, 96)
    prepared: Any = quantize_fx.prepare_fx(
        model, quantization.get_default_qconfig_mapping(engine), (images,)
    )
    prepared(images)
    outcome = Outcome(f"{engine}: {name} in FX graph mode, traced and scripted")
    converted = quantize_fx.convert_fx(prepared)
    for way in ("traced", "scripted"):
        _check_saved(outcome, engine, way, converted, images[:1], path)
    return outcome


def _state_dict(engine: str, folder: Path) -> Outcome:
    torch.manual_seed(SEED)
    rows = torch.randn(256, 504)
    model = quantize(Mlp((504, 512, 256, 64, 3)), rows, engine)
    path, given, dump = folder / "state.pt", folder / "rows.npy", folder / "layers.npz"
    torch.save(model.state_dict(), path)
    np.save(given, rows.numpy())
    order = "quant,linear1,relu,linear2,relu,linear3,relu,linear4,sigmoid,dequant"
    result = zeropoint("run", path, given, "--order", order, *options_for(engine), "--dump", dump)
    outcome = Outcome(f"{engine}: 504→512→256→64→3 from its state dict")
    with np.load(dump) as ours:
        for name, theirs in dump_of(model, rows).items():
            outcome.compare(name, ours[name], theirs)
    if not result["exact"]:
        outcome.problems.append("it is not exact")
    return outcome


def checks(folder: Path) -> Iterator[Outcome]:
    torch.set_num_threads(1)
    path = folder / "model.pt"
    for engine in ENGINES:
        for dtype in ("uint8", "int8"):
            yield from _generated(engine, dtype, path)
        yield _state_dict(engine, folder)
    yield from _generated("fbgemm", "float32", path)
    for engine in ENGINES:
        yield from (_vision(name, engine, path) for name in vision_models.NAMES)
        yield from (_fx(name, engine, path) for name in ("resnet18", "mobilenet_v2"))
