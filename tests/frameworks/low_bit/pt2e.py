"""Models that PT2E has quantized, with what PyTorch computes at each conversion."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from torchao.quantization.pt2e.quantizer import x86_inductor_quantizer as x86
from torchao.testing.pt2e import _xnnpack_quantizer as xnnpack

from ..models.torch_files import rewrite, save_script


@dataclass
class Exported:
    path: Path
    input: torch.Tensor
    output: torch.Tensor
    # The codes of each activation by its node's name, and each dequantized weight by its buffer's.
    codes: dict[str, torch.Tensor]
    weights: dict[str, torch.Tensor]


class Small(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 3, padding=1)
        self.norm = nn.BatchNorm2d(8)
        self.depthwise = nn.Conv2d(8, 8, 3, padding=1, groups=8, bias=False)
        self.fc = nn.Linear(16, 5)

    def forward(self, x: torch.Tensor) -> Any:
        x = torch.relu(self.norm(self.conv(x)))
        x = x + nn.functional.hardtanh(self.depthwise(x), 0, 6)
        x = nn.functional.max_pool2d(torch.cat([x, x * x], 1), 2)
        return self.fc(nn.functional.adaptive_avg_pool2d(x, 1).view(x.size(0), -1))


class _Recorder(torch.fx.Interpreter):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.codes: dict[str, torch.Tensor] = {}
        self.weights: dict[str, torch.Tensor] = {}

    def run_node(self, node: Any) -> Any:
        result = super().run_node(node)
        if str(node.target).startswith("quantized_decomposed.quantize"):
            self.codes[node.name] = result
        elif "quantized_decomposed.de" in str(node.target) and node.args[0].op == "get_attr":
            self.weights[node.args[0].target] = result.clone()
        return result


def _without_paths(name: str, content: bytes) -> bytes | None:
    if "sample_inputs" in name:
        return b""
    if not name.endswith("models/model.json"):
        return content
    program = json.loads(content)
    for node in program["graph_module"]["graph"]["nodes"]:
        node["metadata"] = {"nn_module_stack": node["metadata"].get("nn_module_stack", "")}
    return json.dumps(program, separators=(",", ":")).encode()


def quantizers() -> dict[str, Any]:
    def symmetric(**options: bool) -> Any:
        config = xnnpack.get_symmetric_quantization_config(**options)
        return xnnpack.XNNPACKQuantizer().set_global(config)

    reduced = x86.get_default_x86_inductor_quantization_config(reduce_range=True)
    return {
        "xnnpack": symmetric(is_per_channel=True),
        "per_tensor": symmetric(),
        "dynamic": symmetric(is_per_channel=True, is_dynamic=True),
        "x86_reduced": x86.X86InductorQuantizer().set_global(reduced),
    }


def export(module: nn.Module, images: torch.Tensor, quantizer: Any, path: Path) -> Exported:
    """The input that is recorded goes beyond what was calibrated, so that some codes clamp."""
    is_traced = path.suffix != ".pt2"
    free = None if is_traced else ({0: torch.export.Dim.AUTO},)
    # The x86 quantizer finds layers by metadata that only a strict export records.
    strict = isinstance(quantizer, x86.X86InductorQuantizer)
    floats = torch.export.export(module.eval(), (images,), dynamic_shapes=free, strict=strict)
    prepared = prepare_pt2e(floats.module(), quantizer)
    prepared(images)
    converted = convert_pt2e(prepared)
    program = torch.export.export(converted, (images,), dynamic_shapes=free)
    runnable = program.module(check_guards=False)
    if is_traced:
        save_script(torch.jit.trace(converted, images), path)
        # The doctest suite has no zlib in wasm.
        rewrite(path, lambda _name, content: content, stored=True)
    else:
        torch.export.save(program, path)
        rewrite(path, _without_paths)
    given = torch.cat([images[1:] if is_traced else images, images[:1] * 2])
    recorder = _Recorder(runnable)
    output = recorder.run(given)
    output = output[0] if isinstance(output, tuple | list) else output
    return Exported(path, given, output, recorder.codes, recorder.weights)


def small_models(folder: Path) -> Iterator[Exported]:
    torch.manual_seed(0)
    images = torch.randn(2, 3, 6, 6)
    with torch.no_grad():
        for name, quantizer in quantizers().items():
            suffix = ".pt" if name == "per_tensor" else ".pt2"
            yield export(Small(), images, quantizer, folder / f"{name}{suffix}")
