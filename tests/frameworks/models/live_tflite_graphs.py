"""Whole TFLite models in each engine: each operator alone, random graphs, and published models."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..cases import Array
from ..graphs import tflite_engines
from ..graphs.check import CASES, SEED, Run
from ..graphs.tflite_graphs import DTYPES, operators_of, random_graph, side_by_side
from .tflite_files import unpacked
from .truth import Outcome, public_folder, skipped_public


def _check(
    outcome: Outcome, what: str, engine: str, content: bytes, inputs: Sequence[Array], folder: Path
) -> None:
    theirs = tflite_engines.run(engine, content, inputs)
    (folder / "model.tflite").write_bytes(content)
    run = Run(folder / "model.tflite", inputs, "--like", engine)
    run.check(outcome, what, {str(index): values for index, values in theirs.items()})


def _generated(engine: str, dtype: str, folder: Path) -> Iterator[Outcome]:
    names = operators_of(engine, dtype)
    seeds = range(SEED, SEED + CASES)
    alone = Outcome(f"{engine}, {dtype}: {len(names)} kinds of operator on one input")
    for seed in seeds:
        net = side_by_side(names, dtype, seed, (2, 17, 19, 13))
        _check(alone, f"seed {seed}", engine, net.finish(), net.inputs, folder)
    yield alone
    if dtype == "float32":
        return
    chained = Outcome(f"{engine}, {dtype}: {5 * CASES} random graphs")
    for seed in range(SEED, SEED + 5 * CASES):
        net = random_graph(names, dtype, seed)
        _check(chained, f"seed {seed}", engine, net.finish(), net.inputs, folder)
    yield chained


def _inputs_for(content: bytes, rng: np.random.Generator) -> list[Array]:
    """Noise over a slope, so that the layers see more than the mean of noise."""
    graph = unpacked(content).subgraphs[0]
    inputs = []
    for index in graph.inputs:
        tensor = graph.tensors[index]
        dtype = np.dtype({0: "float32", 2: "int32", 3: "uint8", 7: "int16", 9: "int8"}[tensor.type])
        size = int(np.prod(tensor.shape))
        unit = (0.7 * np.linspace(0, 3, size) % 0.7 + 0.3 * rng.random(size)).reshape(tensor.shape)
        if dtype == np.int32:  # the shape of a transposed convolution's output
            inputs.append(graph.tensors[graph.outputs[0]].shape.astype(dtype))
        elif dtype == np.float32:
            inputs.append(unit.astype(dtype))
        else:
            inputs.append((np.iinfo(dtype).min + unit * (256**dtype.itemsize - 1)).astype(dtype))
    return inputs


def _published(model: Path, folder: Path) -> Iterator[Outcome]:
    content = model.read_bytes()
    is_uint8 = _inputs_for(content, np.random.default_rng())[0].dtype == np.uint8
    for engine in tflite_engines.ENGINES[1:] if is_uint8 else tflite_engines.ENGINES:
        outcome = Outcome(f"{engine}: tflite/{model.name}")
        for seed in (SEED, SEED + 1):
            inputs = _inputs_for(content, np.random.default_rng(seed))
            _check(outcome, f"seed {seed}", engine, content, inputs, folder)
        yield outcome


def checks(folder: Path) -> Iterator[Outcome]:
    for engine in tflite_engines.ENGINES:
        for dtype in DTYPES:
            if operators_of(engine, dtype):
                yield from _generated(engine, dtype, folder)
    public = public_folder()
    if not public:
        yield skipped_public("Other projects' TFLite models, whole")
    for model in sorted((public / "tflite").glob("*.tflite")) if public else []:
        yield from _published(model, folder)
