"""What LiteRT says of a TFLite file, with each layer run alone on its reference kernels."""

from importlib.metadata import version
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ..cases import Array
from ..tflite_models import run_reference
from .tflite_files import packed, unpacked
from .truth import Run, Truth

_OPS = {"FULLY_CONNECTED": "linear", "CONV_2D": "conv2d", "DEPTHWISE_CONV_2D": "conv2d"}


def interpreter_of(content: bytes) -> Any:
    interpreter = Interpreter(
        model_content=content, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    return interpreter


class _File:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.interpreter = interpreter_of(content)
        self.details = {it["index"]: it for it in self.interpreter.get_tensor_details()}
        self.model = unpacked(content)
        self.graph = self.model.subgraphs[0]

    def is_constant(self, tensor: int) -> bool:
        buffer = self.model.buffers[self.graph.tensors[tensor].buffer]
        return bool(buffer.size or (buffer.data is not None and len(buffer.data)))

    def array(self, tensor: int) -> Array:
        if self.graph.tensors[tensor].type == schema.TensorType.INT4:
            return self._widened(tensor)
        return np.asarray(self.interpreter.get_tensor(tensor))

    def _widened(self, tensor: int) -> Array:
        """NumPy has no int4, so LiteRT dequantizes it with a scale of 1."""
        model = unpacked(self.content)
        graph, code = model.subgraphs[0], schema.BuiltinOperator.DEQUANTIZE
        source = graph.tensors[tensor]
        source.quantization = schema.QuantizationParametersT(scale=[1.0], zeroPoint=[0])
        graph.tensors = [source, schema.TensorT(source.shape)]
        graph.inputs, graph.outputs, graph.operators = [], [1], [schema.OperatorT(0, [0], [1])]
        model.operatorCodes = [schema.OperatorCodeT(code, builtinCode=code)]
        interpreter = interpreter_of(packed(model))
        interpreter.invoke()
        return np.asarray(interpreter.get_tensor(1).astype(np.int8))

    def params(self, tensor: int) -> tuple[Array, Array]:
        found = self.details[tensor]["quantization_parameters"]
        # LiteRT keeps one zero point if all are equal.
        return found["scales"], np.resize(found["zero_points"], found["scales"].shape)

    def run_alone(self, index: int, values: Array) -> Array:
        model = unpacked(self.content)
        for buffer in model.buffers:
            if buffer.size:
                buffer.data = np.frombuffer(self.content, np.uint8, buffer.size, buffer.offset)
                buffer.offset = buffer.size = 0
        graph = model.subgraphs[0]
        operator = graph.operators[index]
        graph.operators, model.signatureDefs = [operator], None
        graph.inputs, graph.outputs = operator.inputs[:1], operator.outputs
        return run_reference(packed(model), values)


def _activation(file: _File, tensor: int) -> dict[str, Any]:
    scales, zero_points = file.params(tensor)
    dtype = np.dtype(file.details[tensor]["dtype"]).name
    return {"dtype": dtype, "scale": scales.item(), "zero_point": zero_points.item()}


def _static_run(file: _File, index: int, name: str, rng: np.random.Generator) -> Run:
    source, weight = file.graph.operators[index].inputs[:2]
    record = _activation(file, source)
    limits = np.iinfo(record["dtype"])
    # Codes over the whole range would mostly give outputs that clamp.
    spread = rng.normal(record["zero_point"], 40, file.details[source]["shape"]).round()
    codes = spread.clip(limits.min, limits.max).astype(record["dtype"])
    output = file.run_alone(index, codes)
    if name.endswith("conv_2d"):
        return Run(name, codes, output)
    rows = codes.reshape(-1, file.graph.tensors[weight].shape[1])
    return Run(name, rows, output.reshape(len(rows), -1), ["--like", "tflite-float64"])


def _hybrid_run(file: _File, index: int, name: str, rng: np.random.Generator) -> Run:
    source, weight, bias = file.graph.operators[index].inputs
    x = rng.normal(0.3, 1, file.details[source]["shape"]).astype(np.float32)
    output = file.run_alone(index, x)
    if name.endswith("fully_connected"):
        return Run(name, x, output, result="values")
    # zeropoint gives a dynamic convolution's sums. These are small enough to undo the rescaling.
    input_scale = (max(x.max(), 0) - min(x.min(), 0)) / 255
    sums = (output - file.array(bias)) / (input_scale * file.params(weight)[0])
    assert np.abs(sums - sums.round()).max() < 0.1
    return Run(name, x, sums.round().astype(np.int32), result="accumulators")


def _form(file: _File, operator: Any) -> str:
    source, weight = (file.graph.tensors[tensor].type for tensor in operator.inputs[:2])
    if weight == schema.TensorType.FLOAT32:
        return "floating"
    if source == schema.TensorType.FLOAT32:
        is_asymmetric = getattr(operator.builtinOptions, "asymmetricQuantizeInputs", True)
        return "dynamic" if is_asymmetric else "listed"
    return "listed" if source == schema.TensorType.INT16 else "requantized"


def _add_arrays(truth: Truth, file: _File, name: str, operator: Any) -> set[int]:
    """Returns the tensors that were added."""
    expanded = {it.outputs[0]: it.inputs[0] for it in file.graph.operators}
    tensors = [int(expanded.get(tensor, tensor)) for tensor in operator.inputs[1:] if tensor >= 0]
    for part, tensor in zip(("weight", "bias"), tensors, strict=False):
        truth.arrays[f"{name}.{part}"] = file.array(tensor)
    for part, array in zip(("scale", "zero_point"), file.params(tensors[0]), strict=True):
        if array.size:
            truth.arrays[f"{name}.weight_{part}"] = array.reshape(()) if array.size == 1 else array
    return set(tensors)


def truth_of(content: bytes) -> Truth:
    """Every constant, every operator, and a run of each quantized Linear and Conv2d."""
    file, rng = _File(content), np.random.default_rng(14)
    truth = Truth(f"LiteRT {version('ai_edge_litert')}", "tflite")
    operator_names = {code: name for name, code in vars(schema.BuiltinOperator).items()}
    constants = {tensor for tensor in range(len(file.graph.tensors)) if file.is_constant(tensor)}
    for index, operator in enumerate(file.graph.operators):
        code = file.model.operatorCodes[operator.opcodeIndex]
        kind = operator_names[max(code.builtinCode, code.deprecatedBuiltinCode)]
        name = f"{index}_{kind.lower()}"
        form = _form(file, operator) if kind in _OPS else "listed"
        truth.layers[name] = {"op": _OPS.get(kind, kind.lower()), "form": form}
        for side, tensor in (("input", operator.inputs[0]), ("output", operator.outputs[0])):
            if file.params(tensor)[0].size:
                truth.layers[name][side] = _activation(file, tensor)
        if kind in _OPS:
            constants -= _add_arrays(truth, file, name, operator)
        if form in ("requantized", "dynamic"):
            run = _static_run if form == "requantized" else _hybrid_run
            truth.runs.append(run(file, index, name, rng))
            truth.engine = "tflite"
    for tensor in sorted(constants):
        truth.arrays[file.details[tensor]["name"]] = file.array(tensor)
    return truth
