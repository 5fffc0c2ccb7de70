"""What the onnx package and ONNX Runtime say of a model that ONNX Runtime's quantizer wrote."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ..cases import Array
from .truth import Run, Truth

MADE_WITH = f"ONNX Runtime {onnxruntime.__version__}, onnx {onnx.__version__}"
_INTEGER_KERNELS = {"QLinearConv", "QLinearMatMul", "QGemm"}


def _session(model: bytes, optimized: Path | None, *, is_int8: bool) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    # On x86, one keeps int8 activations in integer kernels; the other keeps uint8 by int8 exact
    # without VNNI. They do not work together.
    switch = "qdqisint8allowed" if is_int8 else "x64quantprecision"
    options.add_session_config_entry(f"session.{switch}", "1")
    options.optimized_model_filepath = str(optimized or "")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class Graph:
    """A model, with its constants as arrays and its nodes found by their values."""

    def __init__(self, path: Path) -> None:
        self.model = onnx.load(path)
        self.nodes: list[onnx.NodeProto] = list(self.model.graph.node)
        self.producers = {name: node for node in self.nodes for name in node.output}
        self.tensors = {tensor.name: tensor for tensor in self.model.graph.initializer}
        for node in self.nodes:
            if node.op_type == "Constant":
                self.tensors[node.output[0]] = node.attribute[0].t
        self.arrays = {name: _plain(tensor) for name, tensor in self.tensors.items()}

    def consumer(self, value: str) -> onnx.NodeProto:
        return next(node for node in self.nodes if value in node.input)

    def run(self, source: str, values: Array, result: str, *, must_fuse: bool = False) -> Array:
        """Runs the nodes that lead from one value to another."""
        wanted, nodes = {result}, list[onnx.NodeProto]()
        for node in reversed(self.nodes):
            if wanted & set(node.output):
                nodes.insert(0, node)
                wanted |= set(node.input) - {source}
        element = helper.np_dtype_to_tensor_dtype(values.dtype)
        graph = helper.make_graph(
            nodes,
            "part",
            [helper.make_tensor_value_info(source, element, values.shape)],
            [helper.make_empty_tensor_value_info(result)],
            [tensor for tensor in self.model.graph.initializer if tensor.name in wanted],
        )
        part = helper.make_model(graph, opset_imports=self.model.opset_import, ir_version=10)
        with tempfile.TemporaryDirectory() as folder:
            optimized = Path(folder) / "optimized.onnx" if must_fuse else None
            running = _session(part.SerializeToString(), optimized, is_int8=values.dtype == np.int8)
            (output,) = running.run(None, {source: values})
            if optimized:
                kernels = {node.op_type for node in onnx.load(optimized).graph.node}
                assert kernels & _INTEGER_KERNELS, f"{result} was computed by {kernels}"
        return np.asarray(output)


def _plain(tensor: onnx.TensorProto) -> Array:
    """In a type that NumPy has."""
    array = numpy_helper.to_array(tensor)
    plain = {"int4": "int8", "uint4": "uint8", "bfloat16": "float32"}
    return array.astype(plain.get(array.dtype.name, array.dtype))


def add_weight(truth: Truth, graph: Graph, layer: str, names: Sequence[str]) -> None:
    """`names` are those of the codes, the scale and the zero point."""
    codes, scale, zero_point = (graph.arrays[name] for name in names)
    truth.arrays[f"{layer}.weight"] = codes
    for suffix, array in (("scale", scale), ("zero_point", zero_point)):
        truth.arrays[f"{layer}.weight_{suffix}"] = array.reshape(()) if array.size == 1 else array


def _activation(graph: Graph, names: Sequence[str]) -> dict[str, Any]:
    scale, zero_point = (graph.arrays[name] for name in names)
    return {"dtype": zero_point.dtype.name, "scale": scale.item(), "zero_point": zero_point.item()}


def _op_and_input_shape(node: onnx.NodeProto, weight: Array) -> tuple[str, tuple[int, ...]]:
    attributes = {it.name: helper.get_attribute_value(it) for it in node.attribute}
    if "Conv" in node.op_type:
        return "conv2d", (1, weight.shape[1] * attributes.get("group", 1), 4, 5)
    return "linear", (3, weight.shape[attributes.get("transB", 0)])


def _add_static(truth: Truth, graph: Graph, node: onnx.NodeProto, rng: np.random.Generator) -> None:
    if node.op_type in _INTEGER_KERNELS:
        inputs = [*node.input, "", "", ""]
        x, weight = inputs[0:3], inputs[3:6]
        bias, *output = inputs[6:9] if node.op_type == "QGemm" else [inputs[8], *inputs[6:8]]
        result = node.output[0]
    else:
        x, weight, *rest = (list(graph.producers[name].input) for name in node.input)
        bias = rest[0][0] if rest else ""
        quantize = graph.consumer(node.output[0])
        output, result = list(quantize.input[1:]), quantize.output[0]

    add_weight(truth, graph, node.name, weight)
    if bias:
        truth.arrays[f"{node.name}.bias"] = graph.arrays[bias]
    op, shape = _op_and_input_shape(node, graph.arrays[weight[0]])
    source = _activation(graph, x[1:])
    truth.layers[node.name] = {
        "op": op,
        "form": "requantized",
        "input": source,
        "output": _activation(graph, output),
    }
    # Codes over the whole range would mostly give outputs that clamp.
    limits = np.iinfo(source["dtype"])
    spread = rng.normal(source["zero_point"], 30, shape).round()
    codes = spread.clip(limits.min, limits.max).astype(source["dtype"])
    truth.runs.append(Run(node.name, codes, graph.run(x[0], codes, result, must_fuse=True)))


def _add_dynamic(
    truth: Truth, graph: Graph, node: onnx.NodeProto, rng: np.random.Generator
) -> None:
    # The quantizer names all that it adds after the weight.
    stem = node.input[1].removesuffix("_quantized")
    add_weight(truth, graph, node.name, [node.input[1], f"{stem}_scale", node.input[3]])
    result = graph.consumer(graph.consumer(node.output[0]).output[0]).output[0]
    following = graph.consumer(result)
    for addend in set(following.input) - {result} if following.op_type == "Add" else ():
        bias = addend if addend in graph.arrays else graph.producers[addend].input[0]
        if bias in graph.arrays:
            truth.arrays[f"{node.name}.bias"] = graph.arrays[bias]
            result = following.output[0]

    op, shape = _op_and_input_shape(node, graph.arrays[node.input[1]])
    truth.layers[node.name] = {"op": op, "form": "dynamic"}
    source = graph.producers[node.input[0]].input[0]
    x = rng.normal(0.3, 1, shape).astype(np.float32)
    result, field = (result, "values") if op == "linear" else (node.output[0], "accumulators")
    truth.runs.append(Run(node.name, x, graph.run(source, x, result), result=field))


def quantized_truth(graph: Graph) -> Truth:
    """The arrays, the parameters and a run of each quantized Linear and Conv2d."""
    rng = np.random.default_rng(8)
    truth = Truth(MADE_WITH, "onnx", engine="onnxruntime")
    for node in graph.nodes:
        weight = graph.producers.get(node.input[1]) if len(node.input) > 1 else None
        is_dequantized = weight is not None and weight.op_type == "DequantizeLinear"
        if node.op_type in ("MatMulInteger", "ConvInteger"):
            _add_dynamic(truth, graph, node, rng)
        elif node.op_type in _INTEGER_KERNELS or (
            node.op_type in ("Conv", "Gemm", "MatMul") and is_dequantized
        ):
            _add_static(truth, graph, node, rng)
    return truth
