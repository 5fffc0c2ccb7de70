"""PyTorch's observers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.ao.quantization import fake_quantize, observer

from .cases import Array, Case, Flat, code_range
from .draw import Draw
from .rules import Rule
from .torch_tensors import DTYPES

_OBSERVERS: dict[tuple[str, bool], Callable[..., Any]] = {
    ("min_max", False): observer.MinMaxObserver,
    ("min_max", True): observer.PerChannelMinMaxObserver,
    ("moving_average", False): observer.MovingAverageMinMaxObserver,
    ("moving_average", True): observer.MovingAveragePerChannelMinMaxObserver,
    ("histogram", False): observer.HistogramObserver,
}

_DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "gaussian": lambda rng, n: rng.normal(rng.uniform(-0.5, 0.5), 1, n),
    "laplace": lambda rng, n: rng.laplace(0, 1, n),
    "outliers": lambda rng, n: rng.normal(0, 1, n) * np.where(rng.random(n) < 0.002, 20, 1),
    "relu": lambda rng, n: rng.normal(0, 1, n).clip(0),
    "uniform": lambda rng, n: rng.uniform(-1, 3, n),
    "bimodal": lambda rng, n: rng.normal(rng.choice([-2, 3], n), 0.5),
}


def _observe(op: str, batches: list[Array], options: Case) -> Case:
    per_channel = options.get("axis") is not None
    scheme = f"per_{'channel' if per_channel else 'tensor'}_"
    scheme += "symmetric" if options["symmetric"] else "affine"
    scheme += "_float_qparams" if options.get("float_zero_point") else ""
    shared = ("reduce_range", "quant_min", "quant_max", "averaging_constant", "eps")
    arguments = {name: options[name] for name in shared if name in options}
    if per_channel:
        arguments["ch_axis"] = options["axis"]

    instance = _OBSERVERS[options["method"], per_channel](
        dtype=DTYPES[options["dtype"]], qscheme=getattr(torch, scheme), **arguments
    )
    for batch in batches:
        instance(torch.from_numpy(batch))
    scale, zero_point = instance.calculate_qparams()
    return {
        "op": op,
        "like": "pytorch",
        "batches": batches,
        "options": options,
        "expected": {"scale": Flat(scale.double().numpy()), "zero_point": Flat(zero_point.numpy())},
    }


def _calibrate(method: str, scheme: str, draw: Draw) -> Case:
    dtype, symmetric = draw.cycle(["uint8", "int8"]), draw.cycle([False, True], every=2)
    options: Case = {"method": method, "dtype": dtype, "symmetric": symmetric}
    if scheme == "float zero point":
        options |= {"symmetric": False, "float_zero_point": True}
    if scheme != "per tensor":
        options["axis"] = draw.cycle([0, 1, 2])
    # PyTorch refuses to reduce a symmetric unsigned range.
    options["reduce_range"] = draw.chance(0.3) and not (symmetric and dtype == "uint8")
    low, high = code_range(dtype)
    if draw.chance(0.3):
        signed = [(-127, 127), (-128, 127), (-8, 7), (-64, 63)]
        low, high = draw.pick(signed if low else [(0, 127), (0, 255), (0, 15), (0, 254)])
        options |= {"quant_min": low, "quant_max": high}
    if draw.chance(0.15):
        options["eps"] = 2.0**-12
    if method == "moving_average" and draw.chance():
        options["averaging_constant"] = draw.pick([0.1, 0.3, 0.5, 1.0])
    levels = (high - low) >> options["reduce_range"]
    while True:
        try:
            return _observe("calibrate", draw.batches(options.get("axis"), levels), options)
        except AssertionError as error:
            # Rounding can carry a moving minimum past the maximum, and PyTorch then gives up.
            if "should be less than max" not in str(error):
                raise


def _fused(draw: Draw) -> Case:
    """The parameters that training uses. convert() chooses again, as the plain observers do."""
    dtype, symmetric = draw.cycle(["uint8", "int8"]), draw.cycle([False, True], every=2)
    axis = draw.cycle([None, 0], every=4)
    low, high = draw.pick([(-128, 127), (-127, 127)] if dtype == "int8" else [(0, 255), (0, 127)])
    scheme = f"per_{'tensor' if axis is None else 'channel'}_"
    module = fake_quantize.FusedMovingAvgObsFakeQuantize(
        _OBSERVERS["moving_average", axis is not None],
        low,
        high,
        dtype=DTYPES[dtype],
        qscheme=getattr(torch, scheme + ("symmetric" if symmetric else "affine")),
    )
    batches = draw.batches(axis, high - low)
    for batch in batches:
        module(torch.from_numpy(batch))
    options = {"method": "moving_average", "dtype": dtype, "symmetric": symmetric, "axis": axis}
    return {
        "op": "calibrate",
        "like": "pytorch-qat",
        "batches": batches,
        "options": options | {"reduce_range": False, "quant_min": low, "quant_max": high},
        "expected": {
            "scale": Flat(module.scale.double().numpy()),
            "zero_point": Flat(module.zero_point.numpy()),
        },
    }


def _histogram(draw: Draw) -> Case:
    name = draw.cycle(list(_DISTRIBUTIONS))
    symmetric = draw.cycle([False, True], every=len(_DISTRIBUTIONS))
    size, factor = (draw.between(1000, 12000), draw.scales(1).item()) if draw.live else (700, 1)
    batches = [_DISTRIBUTIONS[name](draw.rng, size) * factor for _ in range(draw.size(2, 3, 4))]
    # Fewer digits keep the fixture small.
    batches = [(batch if draw.live else batch.round(3)).astype(np.float32) for batch in batches]
    options = {
        "method": "histogram",
        "dtype": "int8" if symmetric else "uint8",
        "symmetric": symmetric,
        "reduce_range": draw.chance(0.4),
    }
    return {"distribution": name} | _observe("histogram", batches, options)


def rules() -> list[Rule]:
    return [
        *(
            Rule(f"{method} {scheme}", partial(_calibrate, method, scheme), count)
            for method in ("min_max", "moving_average")
            for scheme, count in [("per tensor", 24), ("per channel", 12), ("float zero point", 4)]
        ),
        Rule("histogram", _histogram, 12),
        Rule("fused QAT observer", _fused, 32),
    ]
