"""What PyTorch says of a model or of saved tensors, taken from the live objects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn
from torch.ao.nn import quantized
from torch.ao.nn.quantized import dynamic

from .. import cpu
from .torch_files import MADE_WITH
from .truth import Run, Truth

Arrays = dict[str, NDArray[Any]]

_NARROW_BITS = {torch.quint4x2: 4, torch.quint2x4: 2}


def codes_of(tensor: torch.Tensor) -> torch.Tensor:
    """int_repr(), except for the narrow types, whose codes that leaves packed."""
    if tensor.dtype not in _NARROW_BITS:
        return tensor.int_repr()
    if tensor.qscheme() == torch.per_tensor_affine:
        steps = tensor.dequantize() / tensor.q_scale() + tensor.q_zero_point()
    else:
        scales, zero_points = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
        steps = tensor.dequantize() / scales[:, None] + zero_points[:, None]
    return steps.round().to(torch.uint8)


def arrays_of(name: str, tensor: torch.Tensor) -> Arrays:
    tensor = tensor.detach()
    if not tensor.is_quantized:
        return {name: (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy().copy()}
    if tensor.qscheme() == torch.per_tensor_affine:
        scale = torch.tensor(tensor.q_scale(), dtype=torch.float64)
        zero_point = torch.tensor(tensor.q_zero_point())
    else:
        scale, zero_point = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
    return {
        name: codes_of(tensor).numpy(),
        f"{name}_scale": scale.numpy(),
        f"{name}_zero_point": zero_point.numpy(),
    }


def named_tensors(saved: Any, path: str = "") -> Iterator[tuple[str, torch.Tensor]]:
    """Every tensor within dicts, lists and tuples, under its keys and positions."""
    if isinstance(saved, torch.Tensor):
        yield path or "tensor", saved
    elif isinstance(saved, Mapping | list | tuple):
        for key, value in saved.items() if isinstance(saved, Mapping) else enumerate(saved):
            yield from named_tensors(value, f"{path}.{key}" if path else str(key))


def truth_of_tensors(saved: Any, file_format: str = "pytorch") -> Truth:
    truth = Truth(MADE_WITH, file_format)
    for name, tensor in named_tensors(saved):
        truth.arrays |= arrays_of(name, tensor)
    return truth


def weight_arrays(name: str, module: Any) -> Arrays:
    """Of a quantized module that has packed parameters."""
    arrays = arrays_of(f"{name}.weight", module.weight())
    if hasattr(module, "bias") and module.bias() is not None:
        arrays |= arrays_of(f"{name}.bias", module.bias())
    return arrays


def params_of(tensor: torch.Tensor) -> dict[str, Any]:
    dtype = str(tensor.dtype).removeprefix("torch.q")
    return {"dtype": dtype, "scale": tensor.q_scale(), "zero_point": tensor.q_zero_point()}


@dataclass
class Call:
    name: str
    module: Any
    input: torch.Tensor


def calls_of(model: nn.Module, example: torch.Tensor) -> list[Call]:
    """The quantized Linears and Conv2ds in the order in which they run, with their inputs."""
    calls: list[Call] = []
    names = {module: name for name, module in model.named_modules()}

    def note(module: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        calls.append(Call(names[module], module, inputs[0].clone()))

    layers = [it for it in names if isinstance(it, quantized.Linear | quantized.Conv2d)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    model(example)
    for hook in hooks:
        hook.remove()
    return calls


def _rule_options(engine: str, is_convolution: bool) -> list[str]:
    """How this CPU runs the engine."""
    uses_onednn = is_convolution and cpu.has_vnni() and "avx512_vnni" in cpu.flags()
    if engine == "x86" and uses_onednn:
        return ["--like", "onednn"]
    saturates = engine != "qnnpack" and not cpu.has_vnni()
    return ["--like", engine, *(["--saturate-pairs"] if saturates else [])]


def _window_of(module: Any) -> dict[str, Any]:
    return {
        "stride": list(module.stride),
        "padding": 2 * list(module.padding),
        "dilation": list(module.dilation),
        "groups": module.groups,
    }


def _add_static(truth: Truth, call: Call, engine: str, records: str) -> None:
    is_convolution = isinstance(call.module, quantized.Conv2d)
    codes = call.input.int_repr()
    if engine == "onednn":
        # Which pairs oneDNN saturates depends on the kernel that it picks. These cannot saturate.
        codes = codes.clamp(max=127)
    source = params_of(call.input)
    output = call.module(
        torch._make_per_tensor_quantized_tensor(codes, source["scale"], source["zero_point"])
    )
    relu = "ReLU" in type(call.module).__name__
    window = _window_of(call.module) if is_convolution else {}
    layer = {"form": "requantized", "input": source, "output": params_of(output), "relu": relu}
    options = _rule_options(engine, is_convolution)
    if records != "code":
        layer["input"] = None
        options += ["--input-scale", repr(source["scale"])]
        options += ["--input-zero-point", str(source["zero_point"])]
    if records == "state":
        layer["relu"] = None
        options += ["--relu"] if relu else []
        for key in ("stride", "padding", "dilation") if is_convolution else ():
            options += [f"--{key}", ",".join(map(str, window[key][:2]))]
        window = dict.fromkeys(window)
    truth.layers[call.name] = {"op": "conv2d" if is_convolution else "linear", **layer, **window}
    truth.arrays |= arrays_of(
        f"{call.name}.output_scale", torch.tensor(output.q_scale(), dtype=torch.float64)
    )
    truth.arrays |= arrays_of(f"{call.name}.output_zero_point", torch.tensor(output.q_zero_point()))
    truth.runs.append(Run(call.name, codes.numpy(), output.int_repr().numpy(), options))


def _add_dynamic(truth: Truth, call: Call, engine: str) -> None:
    if not call.module.weight().is_quantized:
        truth.layers[call.name] = {"op": "linear", "form": "floating", "output": None}
        return
    truth.layers[call.name] = {"form": "dynamic", "reduce_range": True, "output": None}
    output = call.module(call.input).detach().numpy()
    options = _rule_options(engine, is_convolution=False)
    truth.runs.append(Run(call.name, call.input.detach().numpy(), output, options, "values"))


def truth_of_model(
    model: nn.Module, example: torch.Tensor, file_format: str, records: str, prefix: str = ""
) -> Truth:
    """Of a model that the current engine packed.

    `records` says how much the file holds: "state" (a state dict), "modules" (their attributes
    too), "code" (the dataflow too) or "frozen" (the same, without the modules' names).
    """
    engine = torch.backends.quantized.engine
    truth = Truth(MADE_WITH, file_format, engine=engine)
    for position, call in enumerate(calls_of(model, example)):
        call.name = f"c{position}" if records == "frozen" else prefix + call.name
        truth.arrays |= weight_arrays(call.name, call.module)
        if isinstance(call.module, dynamic.Linear):
            _add_dynamic(truth, call, engine)
        else:
            _add_static(truth, call, engine, "code" if records == "frozen" else records)
    return truth
