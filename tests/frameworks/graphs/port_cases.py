"""Each operator alone in each engine, with what that engine gives, for checking the exports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
import zeropoint as zp

from ..cases import Array
from ..cpu import has_vnni
from . import onnx_graphs, onnx_net, tflite_engines, tflite_graphs, torch_graphs, torch_net


@dataclass
class Case:
    model: zp.Model
    inputs: list[Array]
    outputs: list[Array]
    options: zp.ExportOptions


def _tflite(engine: str, dtype: str, name: str, seed: int, _folder: Path) -> Case:
    net = tflite_graphs.side_by_side([name], dtype, seed, (1, 6, 7, 5))
    content = net.finish()
    tensors = tflite_engines.run(engine, content, net.inputs)
    outputs = [tensors[int(index)] for index in net.builder.graph.outputs]
    return Case(zp.open_model(content), net.inputs, outputs, {"like": engine})


def _onnx(form: str, dtype: str, name: str, seed: int, _folder: Path) -> Case:
    net = onnx_graphs.side_by_side(form, dtype, seed, (1, 4, 5, 6), [name])
    content = net.finish()
    outputs = list(onnx_net.run(content, net.inputs).values())
    options: zp.ExportOptions = {"like": "onnxruntime", "saturate_pairs": not has_vnni()}
    return Case(zp.open_model(content), net.inputs, outputs, options)


def _torch(engine: str, dtype: str, name: str, seed: int, folder: Path) -> Case:
    torch.backends.quantized.engine = engine
    net = torch_graphs.side_by_side([name], dtype, seed, (1, 16, 5, 6))
    path, given = folder / "model.pt", net.values[0].numpy()
    net.save(path)
    outputs = list(torch_net.run(engine, path, given).values())
    options: zp.ExportOptions = {
        "like": engine,
        "saturate_pairs": engine != "qnnpack" and not has_vnni(),
    }
    return Case(zp.open_model(path), [given], outputs, options)


def cases() -> Iterator[tuple[str, str, Callable[[int, Path], Case]]]:
    """The engine with its dtype, the operator, and what makes the case from a seed."""
    for engine in tflite_engines.ENGINES:
        for dtype in ("int8", "uint8", "int16"):
            for name in tflite_graphs.operators_of(engine, dtype):
                yield f"{engine} {dtype}", name, partial(_tflite, engine, dtype, name)
    for form in ("qdq", "qoperator"):
        for name in onnx_graphs.operators_of(form):
            yield f"{form} uint8", name, partial(_onnx, form, "uint8", name)
    for engine in ("fbgemm", "onednn", "qnnpack"):
        for name in torch_graphs.operators_of(engine, "uint8"):
            yield f"{engine} uint8", name, partial(_torch, engine, "uint8", name)
