"""The TFLite models that the fixtures are made from."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import _pywrap_tensorflow_lite_calibration_wrapper as calibration
from ai_edge_litert import schema_py_generated as schema

from ..cases import Array

_INPUT_SHAPE = (1, 6, 7, 2)
_ACTIVATION = schema.ActivationFunctionType


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def unpacked(content: bytes) -> Any:
    """Its arrays are copies, which may be changed."""
    return schema.ModelT.InitFromPackedBuf(bytearray(content))


class Builder:
    """One subgraph, whose tensors go by their numbers."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def tensor(
        self, dtype: str, shape: Sequence[int], scale: Any = None, zero_point: int = 0
    ) -> int:
        number = len(self.graph.tensors)
        tensor = schema.TensorT(list(shape), getattr(schema.TensorType, dtype.upper()))
        tensor.name = f"tensor{number}"
        if scale is not None:
            scales = np.atleast_1d(scale).astype(np.float32)
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=np.full(len(scales), zero_point, np.int64)
            )
        self.graph.tensors.append(tensor)
        return number

    def constant(self, dtype: str, values: Array, *params: Any) -> int:
        number = self.tensor(dtype, values.shape, *params)
        if dtype == "int4":
            nibbles = np.append(values, 0).astype(np.uint8) & 15
            data = (nibbles[:-1:2] | nibbles[1::2] << 4).tobytes()
        else:
            data = values.astype(dtype).tobytes()
        self.graph.tensors[number].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(np.frombuffer(data, np.uint8)))
        return number

    def floats(self, *shape: int) -> int:
        return self.constant("float32", self.rng.normal(0, 0.5, shape))

    def codes(self, dtype: str, shape: Sequence[int], *params: Any) -> int:
        ends = {"int4": (-7, 7), "int8": (-127, 127), "uint8": (0, 255), "int32": (-999, 999)}
        return self.constant(dtype, self.rng.integers(*ends[dtype], shape, endpoint=True), *params)

    def operator(
        self, name: str, inputs: list[int], output: int, options: Any = None, *more_outputs: int
    ) -> int:
        code = getattr(schema.BuiltinOperator, name)
        operator = schema.OperatorT(len(self.model.operatorCodes), inputs, [output, *more_outputs])
        self.model.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))
        if options is not None:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
        self.graph.operators.append(operator)
        return output

    def side_by_side(self, name: str, inputs: list[int], output: int, options: Any) -> None:
        """An operator with an input and an output of the model to itself."""
        self.graph.inputs.append(inputs[0])
        self.graph.outputs.append(self.operator(name, inputs, output, options))


def float_network() -> bytes:
    """Three kinds of window, each fused activation, a residual sum and two dense layers."""
    net = Builder(11)

    def then(name: str, inputs: list[int], shape: Sequence[int], options: Any = None) -> int:
        return net.operator(name, inputs, net.tensor("float32", shape), options)

    x = net.tensor("float32", _INPUT_SHAPE)
    net.graph.inputs = [x]
    same = schema.Conv2DOptionsT(schema.Padding.SAME, 1, 2, _ACTIVATION.RELU)
    x = then("CONV_2D", [x, net.floats(3, 3, 3, 2), net.floats(3)], (1, 3, 7, 3), same)
    doubling = schema.DepthwiseConv2DOptionsT(
        schema.Padding.VALID, 1, 1, 2, _ACTIVATION.RELU6, 2, 1
    )
    x = then(
        "DEPTHWISE_CONV_2D", [x, net.floats(1, 2, 3, 6), net.floats(6)], (1, 2, 3, 6), doubling
    )
    grouped = schema.Conv2DOptionsT(schema.Padding.SAME, 1, 1, _ACTIVATION.RELU_N1_TO_1)
    y = then("CONV_2D", [x, net.floats(6, 2, 2, 3), net.floats(6)], (1, 2, 3, 6), grouped)
    x = then("ADD", [x, y], (1, 2, 3, 6), schema.AddOptionsT())
    dense = schema.FullyConnectedOptionsT()
    x = then("FULLY_CONNECTED", [x, net.floats(7, 36), net.floats(7)], (1, 7), dense)
    x = then("LOGISTIC", [x], (1, 7))
    x = then("FULLY_CONNECTED", [x, net.floats(5, 7), -1], (1, 5), dense)
    net.graph.outputs = [then("SOFTMAX", [x], (1, 5), schema.SoftmaxOptionsT(1.0))]
    return packed(net.model)


def quantized(
    model: bytes, batches: Array, *, dense_per_channel: bool = True, activations: str = "int8"
) -> bytes:
    """By LiteRT's own quantizer, with a float input and output."""
    calibrator = calibration.CalibrationWrapper(model, [], [])
    calibrator.Prepare()
    for batch in batches:
        calibrator.FeedTensor([batch.astype(np.float32)])
    real, codes = np.dtype(np.float32).num, np.dtype(activations).num
    bias = np.dtype(np.int32 if activations == "int8" else np.int64).num
    # The arguments are explained in tflite_quantizer.py.
    per_tensor = False, not dense_per_channel
    return bytes(calibrator.QuantizeModel(real, real, False, codes, bias, *per_tensor))


def quantized_network(**options: Any) -> bytes:
    batches = np.random.default_rng(12).normal(0, 1, (8, *_INPUT_SHAPE))
    return quantized(float_network(), batches, **options)


def with_data_behind(content: bytes) -> bytes:
    """The layout of a file over 2 GB: buffers give an offset and a size."""
    model = unpacked(content)
    moved = [(it, it.data.tobytes()) for it in model.buffers if it.data is not None]
    for buffer, data in moved:
        buffer.data, buffer.offset, buffer.size = None, 1, len(data)
    start, tail = -(-len(packed(model)) // 16) * 16, b""
    for buffer, data in moved:
        buffer.offset = start + len(tail)
        tail += data + bytes(-len(data) % 16)
    return packed(model).ljust(start, b"\0") + tail


def separate_operators() -> bytes:
    """What that quantizer does not write: uint8, int4, hybrid and float16 layers."""
    net = Builder(13)
    window = schema.Conv2DOptionsT(schema.Padding.SAME, 2, 1, _ACTIVATION.RELU6)
    dense = schema.FullyConnectedOptionsT()
    scales = np.array([0.011, 0.023, 0.017])

    weight = net.codes("uint8", (3, 2, 2, 2), 0.004, 119)
    inputs = [net.tensor("uint8", (1, 3, 4, 2), 0.05, 101), weight, net.codes("int32", [3], 0.0002)]
    net.side_by_side("CONV_2D", inputs, net.tensor("uint8", (1, 3, 2, 3), 0.03, 9), window)

    weight = net.codes("uint8", (3, 5), 0.004, 140)
    inputs = [net.tensor("uint8", (4, 5), 0.05, 101), weight, net.codes("int32", [3], 0.0002)]
    net.side_by_side("FULLY_CONNECTED", inputs, net.tensor("uint8", (4, 3), 0.03, 120), dense)

    weight, bias = net.codes("int4", (3, 3, 1, 3), scales), net.codes("int32", [3], scales * 0.05)
    inputs = [net.tensor("int8", (1, 3, 4, 3), 0.05, -3), weight, bias]
    net.side_by_side("CONV_2D", inputs, net.tensor("int8", (1, 3, 2, 3), 0.01, -100), window)

    for is_asymmetric in (True, False):
        hybrid = schema.FullyConnectedOptionsT(asymmetricQuantizeInputs=is_asymmetric)
        inputs = [net.tensor("float32", (2, 9)), net.codes("int8", (3, 9), scales), net.floats(3)]
        net.side_by_side("FULLY_CONNECTED", inputs, net.tensor("float32", (2, 3)), hybrid)

    weight = net.codes("int8", (3, 2, 2, 2), scales)
    inputs = [net.tensor("float32", (1, 3, 4, 2)), weight, net.floats(3)]
    plain = schema.Conv2DOptionsT(schema.Padding.SAME, 1, 1)
    net.side_by_side("CONV_2D", inputs, net.tensor("float32", (1, 3, 4, 3)), plain)

    half = net.constant("float16", net.rng.normal(0, 1, (3, 4)))
    weight = net.operator("DEQUANTIZE", [half], net.tensor("float32", (3, 4)))
    inputs = [net.tensor("float32", (1, 4)), weight, -1]
    net.side_by_side("FULLY_CONNECTED", inputs, net.tensor("float32", (1, 3)), dense)
    return packed(net.model)
