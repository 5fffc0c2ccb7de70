"""Whole TFLite models in each engine: each operator alone, random graphs, and published models."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..cases import Array
from ..graphs import tflite_engines
from ..graphs.tflite_graphs import DTYPES, operators_of, random_graph, side_by_side
from .tflite_files import unpacked
from .truth import Outcome, public_folder, skipped_public, zeropoint

_SEED = int(os.environ.get("SEED", "0")) * 1000
_CASES = int(os.environ.get("GRAPHS", "20"))


def _check(
    outcome: Outcome, what: str, engine: str, content: bytes, inputs: Sequence[Array], folder: Path
) -> None:
    """Compares every computed tensor. Where a note doubts a layer, floats need only be close, and
    codes that depend on it are left out.
    """
    theirs = tflite_engines.run(engine, content, inputs)
    model, given, dump = (folder / name for name in ("model.tflite", "inputs.npz", "dump.npz"))
    model.write_bytes(content)
    np.savez(given, allow_pickle=False, **{f"input_{n}": values for n, values in enumerate(inputs)})
    result = zeropoint("run", model, given, "--like", engine, "--dump", dump)
    graph = zeropoint("inspect", model)["graph"]
    indices = {value["name"]: index for index, value in enumerate(graph["values"])}
    before = len(outcome.problems)
    doubts = set(
        re.findall(r"\w+", " ".join(note for note in result["notes"] if "may not be" in note))
    )
    is_real = all(values.dtype not in (np.int8, np.uint8, np.int16) for values in theirs.values())
    doubted: set[str] = set()
    with np.load(dump) as ours:
        for node in graph["nodes"]:
            if node["name"] in doubts or doubted.intersection(node["inputs"]):
                doubted.update(node["outputs"])
            for position, name in enumerate(node["outputs"]):
                key = f"{node['name']}:{position}".removesuffix(":0")
                expected = theirs[indices[name]]
                if expected.dtype == np.float32 and not result["exact"] and is_real:
                    room = 1e-4 * (1 + np.abs(expected).max())
                    if "XNNPACK" not in doubts and not np.allclose(
                        ours[key], expected, rtol=1e-3, atol=room
                    ):
                        outcome.problems.append(f"{key} of {what} is not close")
                elif name not in doubted:
                    outcome.compare(f"{key} of {what}", ours[key], expected)
    # Later layers only inherit the first difference.
    del outcome.problems[before + 1 :]


def _generated(engine: str, dtype: str, folder: Path) -> Iterator[Outcome]:
    names = operators_of(engine, dtype)
    seeds = range(_SEED, _SEED + _CASES)
    alone = Outcome(f"{engine}, {dtype}: {len(names)} kinds of operator on one input")
    for seed in seeds:
        net = side_by_side(names, dtype, seed, (2, 17, 19, 13))
        _check(alone, f"seed {seed}", engine, net.finish(), net.inputs, folder)
    yield alone
    if dtype == "float32":
        return
    chained = Outcome(f"{engine}, {dtype}: {5 * _CASES} random graphs")
    for seed in range(_SEED, _SEED + 5 * _CASES):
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
        for seed in (_SEED, _SEED + 1):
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
