"""Writes valid files of unusual kinds, and what their frameworks make of them.

python -m tests.frameworks.models.unusual_files
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper
from torch import nn
from torch.ao import quantization
from torch.ao.nn import quantized
from torch.ao.quantization import quantize_fx

from ..cases import Array, Params
from ..graphs import onnx_net
from ..tflite_models import Tensor, build, run_default, run_reference
from .torch_files import quantize, save_script

_FOLDER = Path(__file__).resolve().parents[2] / "fixtures/unusual"
_RNG = np.random.default_rng(13)

type Truth = dict[str, Any]


def _codes(*shape: int, dtype: str = "int8", reach: int = 60) -> Array:
    return _RNG.integers(0 if dtype == "uint8" else -reach, reach, shape).astype(dtype)


def _write_onnx(name: str, text: str, constants: dict[str, Any], opset: int = 21) -> bytes:
    """`text` is a graph in ONNX's own syntax, with the output y."""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> {text}')
    model.graph.initializer.extend(
        x if isinstance(x, onnx.TensorProto) else numpy_helper.from_array(np.asarray(x), key)
        for key, x in constants.items()
    )
    model.producer_name = "ortmodule"
    for attribute in (each for node in model.graph.node for each in node.attribute):
        if attribute.type == onnx.AttributeProto.INT and attribute.i == 0:
            attribute.ClearField("i")  # as a writer of proto3 does
    content: bytes = model.SerializeToString()
    (_FOLDER / name).write_bytes(content)
    return content


def _onnx(name: str, text: str, constants: dict[str, Any], given: Array | None = None) -> Truth:
    content = _write_onnx(name, text, constants)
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


def _save(name: str, content: object, protocol: int = 2) -> None:
    buffer = io.BytesIO()
    torch.save(content, buffer, pickle_protocol=protocol)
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


def onnx_corner_files() -> Truth:
    square = _codes(2, 2).astype(np.float32)
    head = "g (float[2, 2] x) => (float[2, 2] y)"
    _write_onnx(
        "old_broadcast.onnx",
        head + "{ y = Add<broadcast = 1, axis = 0>(x, b) }",
        {"b": square[0]},
        6,
    )
    _write_onnx("row_bias.onnx", head + "{ y = Gemm(x, w, b) }", {"w": square, "b": square[:, :1]})
    halves = "g (uint8[2] x) => (float16[2] y) { y = DequantizeLinear<output_dtype = 10>(x, s) }"
    _write_onnx("half_output.onnx", halves, {"s": np.float32(0.1)}, 23)
    padded = """g (uint8[1, 1, 1, 1] x) => (uint8[1, 1, 4001, 4001] y) {
        y = QLinearConv<pads = [2000, 2000, 2000, 2000]>(x, s, z, w, s, z, s, z) }"""
    weight = np.ones((1, 1, 1, 1), np.uint8)
    _write_onnx("vast_padding.onnx", padded, {"s": np.float32(0.5), "z": np.uint8(0), "w": weight})
    absent = """g (float[2, 2] x) => (float[1] y) { first = Constant<value_int = 0>()
        row = Gather(x, first) y = ReduceSum(row, axes) }"""
    return _onnx("absent_values.onnx", absent, {"axes": np.zeros(0, np.int64)}, square)


def _tflite(name: str, content: bytes, given: Array) -> Truth:
    (_FOLDER / name).write_bytes(content)
    outputs = {"output": run_reference(content, given), "default": run_default(content, given)}
    return {name: {"input": given, **outputs}}


def tflite_files() -> Truth:
    grid, wide = Params.per_tensor("int8", 0.0625, -3), Params.per_tensor("int8", 4, 5)
    weight = Tensor((2, 6), Params.per_tensor("int8", 0.125, 0), _codes(2, 6))
    truth: Truth = {}
    for name, shape, output, keeps in [
        ("flattening.tflite", (2, 2, 3), (2, 2), False),
        ("kept_axes.tflite", (2, 2, 6), (2, 2, 2), True),
    ]:
        options = schema.FullyConnectedOptionsT(keepNumDims=keeps)
        inputs = [Tensor(shape, grid), weight, None]
        content = build("FULLY_CONNECTED", inputs, Tensor(output, wide), options)
        truth |= _tflite(name, content, _codes(*shape))

    # Each image has another range. Powers of two and no bias keep the rescaling plain.
    images = (_RNG.normal(0, 1, (3, 2, 3, 2)) * [[[[1]]], [[[9]]], [[[0.1]]]]).astype(np.float32)
    by_channel = Params("int8", np.array([0.5, 0.25]), np.zeros(2, np.int64), 0)
    filters = Tensor((2, 2, 2, 2), by_channel, _codes(2, 2, 2, 2))
    inputs = [Tensor(images.shape), filters, Tensor((2,), constant=np.zeros(2))]
    window = schema.Conv2DOptionsT(padding=schema.Padding.VALID, strideW=1, strideH=1)
    truth |= _tflite(
        "hybrid_conv.tflite", build("CONV_2D", inputs, Tensor((3, 1, 2, 2)), window), images
    )

    no_lengths = Tensor((0,), Params("int32", np.zeros(0), np.zeros(0)), np.zeros(0))
    one, scalar = Tensor((1,), grid), Tensor((), grid)
    truth |= _tflite("empty_shape.tflite", build("RESHAPE", [one, no_lengths], scalar), _codes(1))
    legacy = build("RESHAPE", [one], scalar, schema.ReshapeOptionsT(newShape=[0]))
    truth |= _tflite("old_scalar.tflite", legacy, _codes(1))

    fine, coarse = (Params.per_tensor("int16", 2.0**exponent, 0) for exponent in (-10, -8))
    inputs = [Tensor((2,), fine), Tensor((2,), coarse, _codes(2))]
    shifted = build("ADD", inputs, Tensor((2,), coarse), schema.AddOptionsT(potScaleInt16=True))
    (_FOLDER / "shifted_add.tflite").write_bytes(shifted)
    return truth


def array_files() -> Truth:
    codes, halves = _codes(4, 4), np.array([[1, 2]] * 4, np.float32)
    doubtful: dict[str, dict[str, Any]] = {
        "tiles": {"scale": np.array([[1, 2], [3, 4]], np.float32)},
        "permuted": {"scale": halves, "g_idx": np.array([0, 1, 0, 1])},
        "offset": {"scale": np.float32(2), "offset": np.float32(1)},
        "crossed": {"scale": halves[:, :1], "zero_point": codes[:1]},
        "plain": {"scale": halves, "g_idx": np.array([0, 0, 1, 1]), "offset": np.float32(0)},
    }
    arrays: dict[str, Any] = {f"{name}.weight": codes for name in doubtful}
    for name, siblings in doubtful.items():
        arrays |= {f"{name}.weight_{suffix}": array for suffix, array in siblings.items()}
    np.savez(_FOLDER / "doubtful_scales.npz", allow_pickle=False, **arrays)

    with zipfile.ZipFile(_FOLDER / "model.keras", "w") as archive:
        for entry in ("metadata.json", "config.json", "model.weights.h5"):
            archive.writestr(zipfile.ZipInfo(entry), "{}")

    buffers = {"rows": _codes(2, 3).astype("<f4"), "columns": _codes(3, 2).astype("<f4").T}
    _save("buffers.pt", buffers | {"complex": np.zeros(2, np.complex64)}, protocol=5)
    return {
        "doubtful_scales.npz": {"plain.weight": codes * halves.repeat(2, axis=1)},
        "buffers.pt": buffers,
    }


def exported_files() -> None:
    """One model that was calibrated with reduce_range, as PyTorch saves it and as it exports it."""
    torch.manual_seed(1)
    images = torch.randn(8, 2, 4, 4)
    layers = nn.Sequential(quantization.QuantStub(), nn.Conv2d(2, 4, 3), quantization.DeQuantStub())
    model = quantize(layers, images, "fbgemm")
    save_script(torch.jit.trace(model, images), _FOLDER / "reduced.pt")
    torch.onnx.export(model, (images,), _FOLDER / "reduced.onnx", dynamo=False)


def main() -> None:
    _FOLDER.mkdir(exist_ok=True)
    truth = onnx_files() | torch_files() | onnx_corner_files() | tflite_files() | array_files()
    exported_files()
    text = json.dumps(truth, default=lambda array: array.tolist(), separators=(",", ":"))
    (_FOLDER / "truth.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
