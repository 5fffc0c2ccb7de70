"""ONNX Runtime's integer matrix products and convolutions."""

from dataclasses import replace
from functools import partial

import numpy as np
from onnx import TensorProto
from onnx.helper import make_node
from onnx.numpy_helper import to_array
from onnxruntime.quantization import QuantType
from onnxruntime.quantization.base_quantizer import BaseQuantizer

from . import cpu
from . import onnx_models as models
from .cases import Array, Case, Flat, Quantized
from .draw import Draw
from .layers import Kind, Layer, bias_probe, random_bias, random_layer, random_weight
from .rules import Rule

type Dtypes = tuple[str, str]

_MIXED: Dtypes = ("uint8", "int8")
_LAYER_DTYPES = [_MIXED, ("uint8", "uint8"), ("int8", "int8")]
_OPERANDS = ["x", "x_scale", "x_zero_point", "w", "w_scale", "w_zero_point"]


def saturates_pairs(x: Quantized | None, w: Quantized) -> bool:
    """An input of None is quantized at run time, to uint8."""
    return (x.params.dtype if x else "uint8", w.params.dtype) == _MIXED and not cpu.has_vnni()


def _stored(tensor: Quantized) -> Array:
    return models.stored(tensor.codes, tensor.params.dtype)


def run_layer(operator: str, layer: Layer, *, optimize: bool = False) -> Array:
    constants = {
        "w": _stored(layer.weight),
        **models.operands("x", layer.input.params),
        **models.operands("w", layer.weight.params),
        **models.operands("y", layer.output),
    }
    bias, output = "", ["y_scale", "y_zero_point"]
    if layer.bias is not None:
        bias, constants["bias"] = "bias", layer.bias
    if geometry := layer.geometry:
        node = make_node(
            operator,
            [*_OPERANDS, *output, bias] if bias else [*_OPERANDS, *output],
            ["y"],
            strides=geometry.stride,
            pads=geometry.padding,
            dilations=geometry.dilation,
            group=geometry.groups,
        )
    elif operator == "QGemm":
        inputs = [*_OPERANDS, bias, *output]
        node = make_node(operator, inputs, ["y"], domain="com.microsoft", transB=1)
    else:
        constants["w"] = constants["w"].T
        node = make_node(operator, [*_OPERANDS, *output], ["y"])
    return models.run([node], {"x": _stored(layer.input)}, constants, optimize=optimize)[0]


def layer_kind(operator: str, dtypes: Dtypes, *, per_channel: bool) -> Kind:
    is_convolution = operator == "QLinearConv"
    return Kind(
        "conv2d" if is_convolution else "linear",
        per_channel,
        *dtypes,
        bias=None if operator == "QLinearMatMul" else "integer",
        weight_zero_points="shared" if is_convolution else "any",
        padding="any",
        relu=False,
    )


def _static_layer(operator: str, choices: list[Dtypes], draw: Draw) -> Case:
    kind = layer_kind(operator, draw.pick(choices), per_channel=draw.chance())
    layer = random_layer(draw, kind)
    codes = run_layer(operator, layer, optimize=draw.chance())
    # The depthwise kernel widens each product before it adds.
    depthwise = layer.geometry and layer.weight.codes.shape[:2] == (layer.geometry.groups, 1)
    saturate_pairs = saturates_pairs(layer.input, layer.weight) and not depthwise
    return layer.case("onnxruntime", codes, saturate_pairs=saturate_pairs)


def _float_bias(draw: Draw) -> Case:
    """QGemm with a bias that ONNX Runtime's quantizer turned into integers."""
    kind = layer_kind("QGemm", ("uint8", "uint8"), per_channel=draw.cycle([False, True]))
    weight = random_weight(draw, kind, (draw.size(16, 40, 4000), 1))
    layer = bias_probe(draw, draw.params("uint8"), weight)
    assert layer.bias is not None

    holder = models.build([make_node("Identity", ["bias"], ["y"])], {}, {"bias": layer.bias})
    int8 = QuantType.QInt8
    quantizer = BaseQuantizer(holder, kind.per_channel, False, int8, int8, None, [], [], [])
    scales = (tensor.params.scale.astype(np.float32) for tensor in (layer.input, weight))
    name, *_ = quantizer.quantize_bias_static_impl("bias", *scales)
    converted = replace(layer, bias=to_array(quantizer.model.get_initializer(name)))
    return layer.case("onnxruntime", run_layer("QGemm", converted))


def _matmul(choices: list[Dtypes], draw: Draw) -> Case:
    a_dtype, b_dtype = draw.cycle(choices)
    rows, depth, columns = draw.size(1, 5, 80), draw.size(1, 35, 70), draw.size(2, 19, 80)
    a_params = draw.params(a_dtype)
    b_params = draw.params(b_dtype, (depth, columns), draw.pick([None, 1]))
    a = draw.quantized(replace(a_params, scale=np.ones(1)), (rows, depth))
    b = draw.quantized(replace(b_params, scale=np.ones_like(b_params.scale)), (depth, columns))
    constants = {
        "b": _stored(b),
        **models.operands("a", a.params),
        **models.operands("b", b.params),
    }
    node = make_node("MatMulInteger", ["a", "b", "a_zero_point", "b_zero_point"], ["y"])
    return {
        "op": "matmul",
        "like": "onnxruntime",
        "a": a,
        "b": b,
        "saturate_pairs": saturates_pairs(a, b),
        "expected": Flat(models.run([node], {"a": _stored(a)}, constants)[0]),
    }


def run_dynamic_linear(x: Array, w: Quantized, bias: Array | None, *, fused: bool) -> Array:
    """`fused` picks DynamicQuantizeMatMul over the nodes that the quantizer writes."""
    constants = {"w": _stored(w).T, **models.operands("w", w.params)}
    if bias is not None:
        constants["bias"] = bias
    if fused:
        nodes = [
            make_node("DynamicQuantizeMatMul", ["x", *constants], ["y"], domain="com.microsoft")
        ]
    else:
        nodes = [
            make_node("DynamicQuantizeLinear", ["x"], ["q", "q_scale", "q_zero_point"]),
            make_node("MatMulInteger", ["q", "w", "q_zero_point", "w_zero_point"], ["sums"]),
            make_node("Cast", ["sums"], ["float_sums"], to=TensorProto.FLOAT),
            make_node("Mul", ["q_scale", "w_scale"], ["scale"]),
            make_node("Mul", ["float_sums", "scale"], ["product"]),
            *([make_node("Add", ["product", "bias"], ["y"])] if bias is not None else []),
        ]
    return models.run(nodes, {"x": x}, constants)[0]


def _dynamic_linear(choices: list[Dtypes], fused: bool, draw: Draw) -> Case:
    dtypes = ("uint8", draw.pick(choices)[1])
    kind = layer_kind("QGemm", dtypes, per_channel=draw.cycle([False, True]))
    depth = draw.size(1, 19, 70)
    x = draw.dynamic_input((draw.size(1, 4, 40), depth), 255)
    w = random_weight(draw, kind, (draw.size(2, 11, 80), depth))
    bias = random_bias(draw, x, w)
    return {
        "op": "dynamic_linear",
        "like": "onnxruntime",
        "input": x,
        "weight": w,
        "bias": bias,
        "relu": False,
        "reduce_range": False,
        "saturate_pairs": saturates_pairs(None, w),
        "expected": Flat(run_dynamic_linear(x, w, bias, fused=fused)),
    }


def _layer_rules(choices: list[Dtypes]) -> list[Rule]:
    return [
        Rule("QLinearMatMul", partial(_static_layer, "QLinearMatMul", choices), 6),
        Rule("QGemm", partial(_static_layer, "QGemm", choices), 6),
        Rule("QLinearConv", partial(_static_layer, "QLinearConv", choices), 12),
        Rule("dynamic MatMulInteger", partial(_dynamic_linear, choices, False), 4),
        Rule("DynamicQuantizeMatMul", partial(_dynamic_linear, choices, True), 4),
    ]


def rules() -> list[Rule]:
    return [
        Rule("MatMulInteger", partial(_matmul, [*_LAYER_DTYPES, ("int8", "uint8")]), 8),
        *_layer_rules(_LAYER_DTYPES),
        Rule("quantizer bias", _float_bias, 6),
    ]


def saturating_rules() -> list[Rule]:
    """Mostly the pair of types that saturates, with the others to show that they do not."""
    choices = [_MIXED, _MIXED, *_LAYER_DTYPES]
    return [Rule("MatMulInteger", partial(_matmul, choices), 5), *_layer_rules(choices)]
