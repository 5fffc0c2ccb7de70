"""Converts the integer operator tests in the onnx package. ONNX Runtime gives the results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from . import onnx_models as models
from .cases import Array, Case, Flat, Params, Quantized, members
from .layers import Geometry, Layer
from .onnx_layers import saturates_pairs

_TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"


@dataclass(frozen=True)
class _Test:
    attributes: dict[str, Any]
    inputs: list[Array]
    outputs: list[Array]

    def optional(self, index: int) -> Array | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def operand(self, first: int, axis: int | None = None) -> Quantized:
        """The three inputs that hold codes, scale and zero point."""
        codes, scale, zero_point = self.inputs[first : first + 3]
        return _quantized(codes, scale, zero_point, axis)

    def geometry(self) -> Geometry:
        get = self.attributes.get
        return Geometry(
            get("strides", (1, 1)), get("pads", (0,) * 4), get("dilations", (1, 1)), get("group", 1)
        )


def _params(dtype: str, scale: Array | None, zero_point: Array | None, axis: int | None) -> Params:
    scales, zero_points = np.broadcast_arrays(
        np.ones(1) if scale is None else scale.astype(np.float64),
        np.zeros(1, np.int64) if zero_point is None else zero_point.astype(np.int64),
    )
    return Params(dtype, scales, zero_points, axis if scales.size > 1 else None)


def _quantized(
    codes: Array, scale: Array | None, zero_point: Array | None, axis: int | None = None
) -> Quantized:
    return Quantized(codes.astype(np.int64), _params(codes.dtype.name, scale, zero_point, axis))


def _tensor_params(test: _Test, codes: Array) -> Params:
    axis = test.attributes.get("axis", 1)
    params = _params(codes.dtype.name, test.inputs[1], test.optional(2), axis)
    return replace(params, block_size=test.attributes.get("block_size"))


def _quantize(test: _Test) -> Iterator[Case]:
    (y,) = test.outputs
    params, codes = _tensor_params(test, y), Flat(y.astype(np.int64))
    yield {"op": "quantize", "input": test.inputs[0], "params": params, "expected": codes}


def _dequantize(test: _Test) -> Iterator[Case]:
    x = Quantized(test.inputs[0].astype(np.int64), _tensor_params(test, test.inputs[0]))
    yield {"op": "dequantize", "input": x, "expected": Flat(test.outputs[0])}


def _dynamic_quantize(test: _Test) -> Iterator[Case]:
    codes, scale, zero_point = test.outputs
    yield {
        "op": "dynamic_quantize",
        "input": test.inputs[0],
        "dtype": "uint8",
        "reduce_range": False,
        "expected": _quantized(codes, scale, zero_point),
    }


def _matmul_integer(test: _Test) -> Iterator[Case]:
    a = _quantized(test.inputs[0], None, test.optional(2))
    b = _quantized(test.inputs[1], None, test.optional(3), axis=1)
    yield {
        "op": "matmul",
        "a": a,
        "b": b,
        "saturate_pairs": saturates_pairs(a, b),
        "expected": Flat(test.outputs[0]),
    }


def _conv_integer(test: _Test) -> Iterator[Case]:
    x = _quantized(test.inputs[0], None, test.optional(2))
    w = _quantized(test.inputs[1], None, test.optional(3), axis=0)
    yield {
        "op": "conv_integer",
        "input": x,
        "weight": w,
        **members(test.geometry()),
        "saturate_pairs": saturates_pairs(x, w),
        "expected": Flat(test.outputs[0]),
    }


def _output_params(test: _Test) -> Params:
    return _params(test.outputs[0].dtype.name, test.inputs[6], test.inputs[7], None)


def _qlinear_matmul(test: _Test) -> Iterator[Case]:
    """One case for each matrix of a batch."""
    a, b = test.operand(0), test.operand(3, axis=0)
    stacks = (x.reshape(-1, *x.shape[-2:]) for x in (a.codes, b.codes, test.outputs[0]))
    for left, right, result in zip(*stacks, strict=True):
        x, w = replace(a, codes=left), replace(b, codes=right.T)
        layer = Layer(x, w, None, _output_params(test), relu=False, geometry=None)
        yield layer.case("onnxruntime", result, saturate_pairs=saturates_pairs(x, w))


def _qlinear_conv(test: _Test) -> Iterator[Case]:
    x, w = test.operand(0), test.operand(3, axis=0)
    layer = Layer(x, w, test.optional(8), _output_params(test), False, test.geometry())
    yield layer.case("onnxruntime", test.outputs[0], saturate_pairs=saturates_pairs(x, w))


_CONVERTERS = {
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
    "DynamicQuantizeLinear": _dynamic_quantize,
    "MatMulInteger": _matmul_integer,
    "ConvInteger": _conv_integer,
    "QLinearMatMul": _qlinear_matmul,
    "QLinearConv": _qlinear_conv,
}


def _load(folder: Path, role: str) -> list[Array]:
    paths = sorted(folder.glob(f"test_data_set_0/{role}_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def _runtime_outputs(model: onnx.ModelProto, test: _Test) -> list[Array]:
    # As constants, the inputs can have types that NumPy cannot hand over.
    for entry, values in zip(model.graph.input, test.inputs, strict=True):
        model.graph.initializer.append(numpy_helper.from_array(values, entry.name))
    del model.graph.input[:]
    first = test.outputs[0]
    if first.dtype.name in ("uint4", "int4", "uint2", "int2"):
        codes = models.unpacked(models.run_packed(model, {}), first.dtype.name, first.shape)
        return [codes.astype(first.dtype)]
    return list(models.session(model).run(None, {}))


def _settle(model: onnx.ModelProto, test: _Test) -> tuple[_Test, str]:
    """The test with the outputs that count, and whose they are."""
    try:
        outputs = _runtime_outputs(model, test)
    except Exception as error:  # ONNX Runtime's errors share no other base class
        return test, f"onnx alone; onnxruntime says: {str(error).strip()}"
    if all(map(np.array_equal, outputs, test.outputs)):
        return test, "both"
    return replace(test, outputs=outputs), "onnxruntime, against onnx"


def convert() -> tuple[list[Case], list[dict[str, str]]]:
    """The cases, and the name and reason of each test that was skipped."""
    cases: list[Case] = []
    skipped = []
    for operator, converter in _CONVERTERS.items():
        for folder in sorted(_TESTS.glob(f"test_{operator.lower()}*")):
            model = onnx.load(folder / "model.onnx")
            node = model.graph.node[0]
            attributes = {entry.name: helper.get_attribute_value(entry) for entry in node.attribute}
            test = _Test(attributes, _load(folder, "input"), _load(folder, "output"))
            types = {x.dtype.name for x in test.inputs + test.outputs}
            if node.op_type != operator:
                skipped.append({"name": folder.name, "reason": "written with other operators"})
            elif floats := sorted(name for name in types - {"float32"} if "float" in name):
                skipped.append({"name": folder.name, "reason": f"uses {' and '.join(floats)}"})
            else:
                test, source = _settle(model, test)
                label = {"rule": operator, "name": folder.name, "expected_from": source}
                cases += [label | {"like": "onnxruntime"} | case for case in converter(test)]
    if not cases:
        raise FileNotFoundError(f"onnx {onnx.__version__} ships no operator tests")
    return cases, skipped
