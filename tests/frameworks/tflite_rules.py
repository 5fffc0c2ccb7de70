"""Which TFLite kernels to record. They rescale in five different ways."""

from dataclasses import replace
from functools import partial

from . import tflite_layers as layers
from . import tflite_quantizer as quantizer
from . import tflite_tensors as tensors
from .cases import Case
from .draw import Draw
from .layers import Kind
from .rules import Rule
from .tflite_models import Runner, run_default, run_micro, run_optimized, run_reference

_SCHEMES = {"per tensor": False, "per channel": True}
_OPERATORS = {
    "FULLY_CONNECTED": ("linear", ("dense",)),
    "CONV_2D": ("conv2d", ("dense", "dense", "grouped")),
    "DEPTHWISE_CONV_2D": ("conv2d", ("depthwise",)),
}
# The older scheme, whose kernels round the product of the scales to float32.
_UINT8 = Kind(
    "conv2d",
    False,
    "uint8",
    "uint8",
    "integer",
    "shared",
    padding="same",
    groupings=("dense", "depthwise"),
)


def _layer(run: Runner, like: str, kind: Kind, draw: Draw) -> Case:
    case = layers.static_layer(run, like, kind, draw)
    # This kernel alone rounds the product of the scales to float32 before it divides in double.
    if run is run_optimized and kind.op == "linear" and not kind.per_channel:
        case["float32_scale_product"] = True
    return case


def _layer_rules(run: Runner, like: str, operators: list[str], count: int) -> list[Rule]:
    rules = []
    for operator in operators:
        op, groupings = _OPERATORS[operator]
        for scheme, per_channel in _SCHEMES.items():
            kind = replace(layers.int8_kind(op, per_channel=per_channel), groupings=groupings)
            if run is run_optimized:
                # Grouped convolutions and single rows do not go through ruy.
                kind = replace(kind, groupings=("dense",), least_batch=2)
            record = partial(_layer, run, like, kind)
            rules.append(Rule(f"{like} {operator} {scheme}", record, count))
    return rules


def _tensor_rules(run: Runner, like: str, schemes: list[str], prefix: str = "") -> list[Rule]:
    return [
        Rule(f"{prefix}{operator} {scheme}", partial(record, run, like, _SCHEMES[scheme]), count)
        for operator, record, count in [
            ("QUANTIZE", tensors.quantize, 8),
            ("DEQUANTIZE", tensors.dequantize, 3),
        ]
        for scheme in schemes
    ]


def _uint8_rule(run: Runner, like: str, op: str, groupings: tuple[str, ...] = ("dense",)) -> Rule:
    kind = replace(_UINT8, op=op, groupings=groupings, least_batch=2)
    return Rule(f"{like} uint8 {op}", partial(_layer, run, like, kind), 2 * len(groupings))


def _hybrid_rule(run: Runner, like: str) -> Rule:
    return Rule(f"{like} hybrid FULLY_CONNECTED", partial(layers.hybrid_linear, run, like), 8)


def reference_rules() -> list[Rule]:
    """LiteRT's reference kernels, less FULLY_CONNECTED (see `variant_rules`), and its quantizer."""
    return [
        *_tensor_rules(run_reference, "tflite", list(_SCHEMES)),
        *_layer_rules(run_reference, "tflite", ["CONV_2D", "DEPTHWISE_CONV_2D"], 12),
        Rule("hybrid FULLY_CONNECTED", partial(layers.hybrid_linear, run_reference, "tflite"), 8),
        Rule("LOGISTIC", partial(tensors.sigmoid, run_reference), 8),
        Rule("quantizer activations", quantizer.calibrate_activations, 32),
        Rule("quantizer weights", quantizer.calibrate_weights, 12),
        Rule("tflite uint8 convolutions", partial(_layer, run_reference, "tflite", _UINT8), 24),
    ]


def micro_rules() -> list[Rule]:
    """TensorFlow Lite Micro rounds twice in every layer."""
    return [
        *_layer_rules(run_micro, "tflite", ["FULLY_CONNECTED"], 8),
        *_layer_rules(run_micro, "tflite", ["CONV_2D", "DEPTHWISE_CONV_2D"], 2),
        Rule("quantizer bias", partial(quantizer.float_bias, run_micro), 6),
        *_tensor_rules(run_micro, "tflite", ["per tensor"]),
    ]


def single_rounding_rules() -> list[Rule]:
    """With RUY_PATHS=1, the layers that LiteRT gives to ruy take its portable path."""
    operators = ["FULLY_CONNECTED", "CONV_2D"]
    return [
        *_layer_rules(run_optimized, "tflite-single", operators, 12),
        *(_uint8_rule(run_optimized, "tflite-single", op) for op in ("linear", "conv2d")),
    ]


def variant_rules() -> list[Rule]:
    """Kernels that use neither double nor single rounding."""
    return [
        # The multiplier stays a double, and ties go away from zero.
        *_layer_rules(run_reference, "tflite-float64", ["FULLY_CONNECTED"], 4),
        _uint8_rule(run_reference, "tflite-float64", "linear"),
        # Double rounding, but on x86 ruy sends the second step's ties up as well.
        *_layer_rules(run_optimized, "tflite-ruy", ["FULLY_CONNECTED", "CONV_2D"], 2),
        *(_uint8_rule(run_optimized, "tflite-ruy", op) for op in ("linear", "conv2d")),
        *_tensor_rules(run_optimized, "tflite-ruy", ["per channel"], "tflite-ruy "),
        _hybrid_rule(run_optimized, "tflite-ruy"),
        # A float32 multiplier, as in ONNX Runtime.
        *_layer_rules(run_default, "tflite-xnnpack", list(_OPERATORS), 4),
        _uint8_rule(run_default, "tflite-xnnpack", "linear"),
        _uint8_rule(run_default, "tflite-xnnpack", "conv2d", ("dense", "depthwise", "grouped")),
        *_tensor_rules(run_default, "tflite-xnnpack", list(_SCHEMES), "tflite-xnnpack "),
        _hybrid_rule(run_default, "tflite-xnnpack"),
    ]
