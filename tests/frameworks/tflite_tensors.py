"""TFLite's QUANTIZE, DEQUANTIZE and LOGISTIC."""

from .cases import Case, Flat, Params, Quantized
from .draw import Draw
from .tflite_models import Runner, Tensor, build, run_default, run_micro


def _random_params(
    draw: Draw, per_channel: bool, dtypes: tuple[str, ...] = ("int8", "uint8")
) -> tuple[tuple[int, ...], Params]:
    axis = draw.pick([0, 1, 2]) if per_channel else None
    shape = draw.shape(axis)
    return shape, draw.params(draw.cycle(dtypes), shape, axis)


def _with_int16(draw: Draw, params: Params) -> Params:
    """Now and then, int16 instead. TFLite gives it no zero point."""
    if params.axis is None and draw.cycle([False, False, True]):
        return Params.per_tensor("int16", params.only_scale, 0)
    return params


def quantize(run: Runner, like: str, per_channel: bool, draw: Draw) -> Case:
    # Micro cannot quantize to uint8.
    dtypes = ("int8",) if run is run_micro else ("int8", "uint8")
    shape, params = _random_params(draw, per_channel, dtypes)
    params = _with_int16(draw, params)
    if run is run_default and params.dtype == "int16":
        shape = (-(-shape[0] // 8) * 8,)  # the values after whole blocks fit no rule
    x = draw.near_ties(params, shape)
    codes = run(build("QUANTIZE", [Tensor(shape)], Tensor(shape, params)), x)
    return {"op": "quantize", "like": like, "input": x, "params": params, "expected": Flat(codes)}


def dequantize(run: Runner, like: str, per_channel: bool, draw: Draw) -> Case:
    shape, params = _random_params(draw, per_channel)
    x = draw.quantized(_with_int16(draw, params), shape)
    values = run(build("DEQUANTIZE", [Tensor(shape, x.params)], Tensor(shape)), x.codes)
    return {"op": "dequantize", "like": like, "input": x, "expected": Flat(values)}


def sigmoid(run: Runner, draw: Draw) -> Case:
    x = draw.sigmoid_input("int8")
    shape, output = x.codes.shape, Params.per_tensor("int8", 1 / 256, -128)
    codes = run(build("LOGISTIC", [Tensor(shape, x.params)], Tensor(shape, output)), x.codes)
    return {
        "op": "sigmoid",
        "like": "tflite-float64",
        "input": x,
        "expected": Quantized(codes, output),
    }
