"""Writes valid files of unusual kinds, and what their frameworks make of them.

python -m tests.frameworks.models.unusual_files
"""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.ao import quantization
from torch.ao.nn import quantized
from torch.ao.quantization import quantize_fx

from ..cases import Array
from ..graphs import onnx_net
from .torch_files import quantize, save_script

_FOLDER = Path(__file__).resolve().parents[2] / "fixtures/unusual"
_RNG = np.random.default_rng(13)

type Truth = dict[str, Any]


def _codes(*shape: int, dtype: str = "int8", reach: int = 60) -> Array:
    return _RNG.integers(0 if dtype == "uint8" else -reach, reach, shape).astype(dtype)


def _onnx(name: str, text: str, constants: dict[str, Any], given: Array | None = None) -> Truth:
    """`text` is a graph in ONNX's own syntax, with the output y."""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21]> {text}')
    model.graph.initializer.extend(
        x if isinstance(x, onnx.TensorProto) else numpy_helper.from_array(np.asarray(x), key)
        for key, x in constants.items()
    )
    model.producer_name = "ortmodule"
    for attribute in (each for node in model.graph.node for each in node.attribute):
        if attribute.type == onnx.AttributeProto.INT and attribute.i == 0:
            attribute.ClearField("i")  # as a writer of proto3 does
    content = model.SerializeToString()
    (_FOLDER / name).write_bytes(content)
    output = onnx_net.run(content, [] if given is None else [given])["y"]
    return {name: {"input": given, "output": output}}


def onnx_files() -> Truth:
    grids = {
        "xs": np.float32(0.05),
        "xz": np.uint8(30),
        "ys": np.float32(0.1),
        "yz": np.uint8(120),
        "wz": np.zeros(3, np.int8),
    }
    scales = np.array([0.01, 0, 0.03], np.float32)
    gemm = """xf = DequantizeLinear(x, xs, xz) wf = DequantizeLinear<axis = 0>(w, ws, wz)
        t = Gemm<transB = 1>(xf, wf) y = QuantizeLinear(t, ys, yz) }"""
    rows, head = _codes(2, 3, dtype="uint8"), "g (uint8[2, 3] x) => (uint8[2, 3] y) {"
    folding = {"real": _RNG.normal(0, 0.3, (3, 3)).astype(np.float32)}
    blocks = {
        "w": helper.make_tensor("w", onnx.TensorProto.INT4, [4, 2], _codes(8, reach=8).tolist()),
        "ws": np.array([[0.5, -0.25], [-2, 1]], np.float32),
    }
    return (
        _onnx("dead_channel.onnx", head + gemm, grids | {"w": _codes(3, 3), "ws": scales}, rows)
        | _onnx(
            "float_weight.onnx",
            head + "w = QuantizeLinear<axis = 0>(real, ws, wz)" + gemm,
            grids | folding | {"ws": scales + np.float32(0.01)},
            rows,
        )
        | _onnx(
            "negative_scales.onnx",
            "g () => (float[4, 2] y) { y = DequantizeLinear<axis = 0, block_size = 2>(w, ws) }",
            blocks,
        )
        | _onnx(
            "stated_dtype.onnx",
            """g (float[2, 3, 1] r) => (uint8[2, 3] y) {
            q = QuantizeLinear<output_dtype = 3>(r, xs) x = Flatten(q)"""
            + gemm.replace(", xz", "").replace(", wz", ""),
            grids | {"w": _codes(3, 3), "ws": scales + np.float32(0.01)},
            _codes(2, 3, 1).astype(np.float32) * np.float32(0.05),
        )
        | _onnx(
            "sparse_windows.onnx",
            """g (uint8[1, 1, 8, 8] x) => (uint8[1, 1, 2, 2] y) {
            y = QLinearConv<auto_pad = "SAME_UPPER", strides = [4, 4]>
                (x, xs, xz, w, xs, wz, ys, yz) }""",
            grids | {"w": np.full((1, 1, 1, 1), 50, np.int8), "wz": np.int8(0)},
            _codes(1, 1, 8, 8, dtype="uint8"),
        )
    )


def _save(name: str, content: object) -> None:
    buffer = io.BytesIO()
    torch.save(content, buffer)
    (_FOLDER / name).write_bytes(buffer.getvalue())


def torch_files() -> Truth:
    torch.manual_seed(0)
    codes = _codes(2, 3)
    columns = np.asfortranarray(_RNG.normal(0, 1, (2, 3)).astype(">f4"))
    _save("numpy.pt", {"fc.weight": codes, "fc.weight_scale": np.float32(0.5), "columns": columns})

    square, by_column = _codes(4, 4), np.array([[1, 2, 4, 8]], np.float32)
    by_block = np.array([[1, 2]] * 4, np.float32)
    scaled = {"a.weight": square, "a.weight_scale": by_column}
    scaled |= {"b.weight": square, "b.weight_scale": by_block}
    np.savez(_FOLDER / "scale_shapes.npz", allow_pickle=False, **scaled)
    _save("no_scale.pt", {"fc.weight.qdata": torch.from_numpy(square)})
    _save("broadcast.pt", {f"a{n}": torch.zeros(1).double().expand(1 << 24) for n in range(8)})

    trained = nn.Sequential(quantization.QuantStub(), nn.Linear(3, 2))
    trained.qconfig = quantization.get_default_qat_qconfig("fbgemm")
    _save("qat.pt", quantization.prepare_qat(trained).state_dict())

    lines = torch.randn(4, 2, 6)
    layers = nn.Sequential(quantization.QuantStub(), nn.Conv1d(2, 2, 3), nn.Linear(4, 2))
    save_script(torch.jit.trace(quantize(layers, lines, "qnnpack"), lines), _FOLDER / "conv1d.pt")

    rows = torch.randn(8, 4)
    mapping = quantization.get_default_qconfig_mapping("qnnpack")
    prepared: Any = quantize_fx.prepare_fx(nn.Sequential(nn.Linear(4, 2)).eval(), mapping, (rows,))
    prepared(rows)
    converted: Any = quantize_fx.convert_fx(prepared)
    converted.meta.clear()
    _save("fx_module.pt", converted)

    signed = quantized.Linear(4, 3)
    weight = torch.quantize_per_tensor(torch.randn(3, 4), 0.02, 0, torch.qint8)
    signed.set_weight_bias(weight, torch.randn(3))
    signed.scale, signed.zero_point = 0.05, 0
    given = torch.quantize_per_tensor(rows, 0.03125, 0, torch.qint8)
    _save("qint8.pt", nn.Sequential(signed).state_dict())

    transposed = quantized.ConvTranspose2d(2, 2, 2)
    weight = torch.quantize_per_tensor(torch.randn(2, 2, 2, 2), 0.02, 0, torch.qint8)
    transposed.set_weight_bias(weight, torch.randn(2))
    transposed.scale, transposed.zero_point = 0.1, 128
    image = torch.quantize_per_tensor(torch.randn(1, 2, 3, 3), 0.0625, 60, torch.quint8)
    _save("transposed.pt", nn.Sequential(transposed).state_dict())
    return {
        "numpy.pt": {"fc.weight": codes * 0.5, "columns": columns},
        "scale_shapes.npz": {
            "a.weight": square * by_column,
            "b.weight": square * by_block.repeat(2, axis=1),
        },
        "qint8.pt": {"input": given.int_repr(), "output": signed(given).int_repr()},
        "transposed.pt": {"input": image.dequantize(), "output": transposed(image).int_repr()},
    }


def main() -> None:
    _FOLDER.mkdir(exist_ok=True)
    truth = onnx_files() | torch_files()
    text = json.dumps(truth, default=lambda array: array.tolist(), separators=(",", ":"))
    (_FOLDER / "truth.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
