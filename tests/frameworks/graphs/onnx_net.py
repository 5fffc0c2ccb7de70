"""Builds ONNX graphs in floats, as QDQ or with ONNX Runtime's integer operators, and runs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ..cases import Array
from .draws import Draws, Grid

_TWINS = {"Conv": "QLinearConv", "Gemm": "QGemm", "MatMul": "QLinearMatMul"} | {
    kind: f"QLinear{kind}"
    for kind in (
        "Add",
        "Mul",
        "Concat",
        "AveragePool",
        "GlobalAveragePool",
        "LeakyRelu",
        "Sigmoid",
        "Softmax",
    )
}
_MOVERS = {
    "MaxPool",
    "Reshape",
    "Transpose",
    "Slice",
    "Gather",
    "Squeeze",
    "Unsqueeze",
    "Flatten",
    "Resize",
    "Split",
}


def run(model: bytes, inputs: Sequence[Array]) -> dict[str, Array]:
    """A default session, but for its threads."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    feeds = {source.name: x for source, x in zip(session.get_inputs(), inputs, strict=True)}
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feeds), strict=True))


def exposing(model: bytes, kinds: Sequence[str] = ()) -> bytes:
    """Makes outputs of the results of nodes of these kinds, or of all.

    In a QDQ file that changes what is fused, and so the result, except for QuantizeLinear to uint8.
    """
    proto = onnx.load_from_string(model)
    present = {output.name for output in proto.graph.output}
    for node in proto.graph.node:
        if node.op_type in kinds or (not kinds and node.op_type != "Constant"):
            proto.graph.output.extend(
                onnx.ValueInfoProto(name=name) for name in node.output if name not in present
            )
    return bytes(proto.SerializeToString())


@dataclass(frozen=True)
class Edge:
    # Its name as floats, and what it would hold if nothing were quantized.
    name: str
    values: Array
    # Its codes, their scale and their zero point.
    codes: tuple[str, ...] = ()


class Net(Draws):
    """`form` is "qdq", "qoperator" or "float"."""

    def __init__(self, form: str, dtype: str, seed: int) -> None:
        super().__init__(np.random.default_rng(seed))
        self.form, self.dtype = form, dtype
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[Array] = []
        self._results: dict[str, bool] = {}

    def normal(self, *shape: int) -> Array:
        return self.rng.normal(0, 1, shape).astype(np.float32)

    def constant(self, values: Any, dtype: Any = np.int64) -> Edge:
        array = np.asarray(values, dtype)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return Edge(self.constants[-1].name, array)

    def node(self, kind: str, inputs: Sequence[str], count: int = 1, **attributes: Any) -> str:
        """Returns its last output."""
        name = f"{kind}_{len(self.nodes)}"
        is_contributed = kind.startswith(("QLinear", "QGemm")) and kind not in (
            "QLinearConv",
            "QLinearMatMul",
        )
        outputs = [f"{name}_out{n}" for n in range(count)]
        self.nodes.append(
            helper.make_node(
                kind,
                inputs,
                outputs,
                name,
                domain="com.microsoft" if is_contributed else None,
                **attributes,
            )
        )
        return outputs[-1]

    def _params(self, grid: Grid) -> tuple[str, str]:
        return self.constant(grid[0], np.float32).name, self.constant(grid[1], self.dtype).name

    def _of_codes(self, codes: Sequence[str], values: Array, **attributes: Any) -> Edge:
        return Edge(self.node("DequantizeLinear", codes, **attributes), values, tuple(codes))

    def quantized(self, edge: Edge, params: Sequence[str] = ()) -> Edge:
        if self.form == "float" or edge.values.dtype != np.float32:
            return edge
        params = params or self._params(self.grid_for(edge.values, self.dtype))
        return self._of_codes(
            [self.node("QuantizeLinear", [edge.name, *params]), *params], edge.values
        )

    def input(self, *shape: int) -> Edge:
        self.inputs.append(2 * self.normal(*shape))
        return self.quantized(Edge("x", self.inputs[0]))

    def weights(self, x: Edge, shape: Sequence[int], axis: int) -> list[Edge]:
        """A weight with its output channels along `axis`, and a bias."""
        channels = shape[axis]
        scales = np.array([self.scale_near(0.004) for _ in range(channels)], np.float32)
        scales = scales if self.coin() else np.asarray(scales[0])
        codes = self.rng.integers(-127, 128, shape)
        real = (codes * scales.reshape([-1 if n == axis else 1 for n in range(len(shape))])).astype(
            np.float32
        )
        bias = self.normal(channels)
        if self.form == "float":
            return [self.constant(real, np.float32), self.constant(bias, np.float32)]
        (input_scale,) = (
            numpy_helper.to_array(it) for it in self.constants if it.name == x.codes[1]
        )
        is_unsigned = self.dtype == "uint8" and not self.between(0, 3)
        offset, dtype = (128, np.uint8) if is_unsigned else (0, np.int8)
        parts: list[list[tuple[Any, Any]]] = [
            [(codes + offset, dtype), (scales, np.float32), (np.full(scales.shape, offset), dtype)],
            [
                (np.rint(bias / (input_scale * scales)), np.int32),
                (input_scale * scales, np.float32),
            ],
        ]
        weight, integer_bias = ([self.constant(*part).name for part in each] for each in parts)
        return [self._of_codes(weight, real, axis=axis), self._of_codes(integer_bias, bias, axis=0)]

    def real(self, kind: str, operands: Sequence[Edge], count: int = 1, **attributes: Any) -> Edge:
        """A float node, whose result is not quantized."""
        names = [edge.name and f"in{n}" for n, edge in enumerate(operands)]
        outputs = [f"out{n}" for n in range(count)]
        alone = _model_of(
            [helper.make_node(kind, names, outputs, **attributes)],
            [],
            outputs[-1:],
            [
                numpy_helper.from_array(edge.values, name)
                for edge, name in zip(operands, names, strict=True)
                if name
            ],
        )
        name = self.node(kind, [edge.name for edge in operands], count, **attributes)
        return self._result(Edge(name, run(alone, [])[outputs[-1]]), operands)

    def add(self, kind: str, operands: Sequence[Edge], count: int = 1, **attributes: Any) -> Edge:
        """A node in this net's form."""
        real = self.real(kind, operands, count, **attributes)
        first = operands[0].codes
        keeps_grid = kind in _MOVERS and attributes.get("mode") != "linear"
        if self.form != "qoperator" or not (keeps_grid or kind in _TWINS):
            return self._result(self.quantized(real, first[1:] if keeps_grid else ()), [real])
        if keeps_grid:
            params = first[1:]
            codes = self.node(
                kind, [first[0], *(edge.name for edge in operands[1:])], count, **attributes
            )
        else:
            params = self._params(self.grid_for(real.values, self.dtype))
            inputs = [
                name for edge in operands[: None if kind == "Concat" else 2] for name in edge.codes
            ]
            bias = [edge.codes[0] for edge in operands[2:]]
            inputs = {"Concat": [*params, *inputs], "Gemm": [*inputs, *bias, *params]}.get(
                kind, [*inputs, *params, *bias]
            )
            codes = self.node(
                _TWINS[kind], inputs, **attributes, **({"opset": 20} if kind == "Softmax" else {})
            )
        return self._result(self._of_codes([codes, *params], real.values), [real])

    def _result(self, edge: Edge, operands: Sequence[Edge]) -> Edge:
        self._results |= {operand.name: False for operand in operands} | {edge.name: True}
        return edge

    def finish(self) -> bytes:
        """Every result that no node takes is an output, and nodes that lead to none are dropped."""
        outputs = [name for name, is_last in self._results.items() if is_last]
        needed, nodes = set(outputs), []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        source = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, self.inputs[0].shape)
        return _model_of(
            nodes[::-1], [source], outputs, [it for it in self.constants if it.name in needed]
        )


def _model_of(
    nodes: Sequence[onnx.NodeProto],
    inputs: Sequence[onnx.ValueInfoProto],
    outputs: Sequence[str],
    constants: Sequence[onnx.TensorProto],
) -> bytes:
    graph = helper.make_graph(
        nodes, "graph", inputs, [onnx.ValueInfoProto(name=name) for name in outputs], constants
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())
