"""Writes the graph fixtures again: for each engine and dtype, a model and the tensors of one run.

python -m tests.frameworks.graphs.record

They are those of x86 without VNNI, so on a newer CPU put `python -m tests.frameworks.cpu no-vnni`
before that.
"""

import sys
import zipfile
from pathlib import Path

import torch
from safetensors.numpy import save_file

from ..cpu import has_vnni
from ..models.torch_files import quantize
from ..models.torch_samples import SAMPLES, Mlp
from . import onnx_graphs, onnx_net, tflite_engines, tflite_graphs, torch_graphs, torch_net
from .torch_hooks import dump_of

_FOLDER = Path(__file__).resolve().parents[2] / "fixtures/graphs"
# One that draws round scales, which provoke ties.
_SEED = 3


def record_tflite(engine: str, dtype: str) -> None:
    shape = (1, 5, 5, 2) if dtype == "float32" else (1, 6, 7, 5)
    net = tflite_graphs.side_by_side(tflite_graphs.operators_of(engine, dtype), dtype, _SEED, shape)
    content = net.finish()
    tensors = tflite_engines.run(engine, content, net.inputs)
    tensors |= dict(zip(net.builder.graph.inputs, net.inputs, strict=True))
    # LiteRT's two engines have the same operators, and so share a model.
    (_FOLDER / f"{engine.removesuffix('-reference')}.{dtype}.tflite").write_bytes(content)
    by_index = {str(index): values for index, values in tensors.items()}
    save_file(by_index, _FOLDER / f"{engine}.{dtype}.safetensors")


def record_onnx(form: str, dtype: str) -> None:
    net = onnx_graphs.side_by_side(form, dtype, _SEED, (1, 4, 5, 6))
    content = net.finish()
    (_FOLDER / f"{form}.{dtype}.onnx").write_bytes(content)
    tensors = onnx_net.run(content, net.inputs) | {"input_0": net.inputs[0]}
    save_file(tensors, _FOLDER / f"{form}.{dtype}.safetensors")


def record_torch(engines: tuple[str, ...], dtype: str) -> None:
    """They share the model that is made under the first."""
    torch.backends.quantized.engine = engines[0]
    shape = (1, 2, 4, 4) if dtype == "float32" else (1, 8, 4, 4)
    names = torch_graphs.operators_of(engines[0], dtype)
    net = torch_graphs.side_by_side(names, dtype, _SEED, shape)
    model, given = _FOLDER / f"{engines[0]}.{dtype}.pt", net.values[0].numpy()
    net.save(model)
    # The suite also runs in builds that have no zlib.
    with zipfile.ZipFile(model) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(model, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    for engine in engines:
        tensors = torch_net.run(engine, model, given) | {"input_0": given}
        save_file(tensors, _FOLDER / f"{engine}.{dtype}.safetensors")


def record_state_dict() -> None:
    """The page's sample."""
    torch.manual_seed(_SEED)
    rows = torch.randn(4, 32)
    model = quantize(Mlp((32, 24, 16, 8, 2)), rows, "fbgemm")
    model.load_state_dict(torch.load(SAMPLES / "mlp.pt"))
    tensors = dump_of(model, rows) | {"input_0": rows.numpy()}
    save_file(tensors, _FOLDER / "fbgemm.mlp.safetensors")


def main() -> None:
    if has_vnni():
        sys.exit(__doc__)
    torch.set_num_threads(1)
    _FOLDER.mkdir(exist_ok=True)
    for engine in tflite_engines.ENGINES:
        for dtype in tflite_graphs.DTYPES:
            if tflite_graphs.operators_of(engine, dtype):
                record_tflite(engine, dtype)
    for form, dtype in onnx_graphs.FORMS:
        record_onnx(form, dtype)
    record_torch(("onednn", "fbgemm", "x86", "qnnpack"), "uint8")
    record_torch(("fbgemm",), "int8")
    record_torch(("qnnpack",), "int8")
    record_torch(("fbgemm",), "float32")
    record_state_dict()


if __name__ == "__main__":
    main()
