"""The suites, and how one is written to its file."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module, metadata
from pathlib import Path

from . import cpu
from .cases import Case, to_json


@dataclass(frozen=True)
class Suite:
    packages: tuple[str, ...]
    # "module.function" that lists the rules, imported late so that one framework loads at a time.
    # None stands for ONNX's own tests, which are not ours to commit.
    rules: str | None
    cpu_level: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    # The folder in .toolchain whose Python records it, where that is not the one that is running.
    prefix: str | None = None


_TORCH, _ONNX, _LITERT = ("torch",), ("onnxruntime",), ("ai-edge-litert",)

SUITES = {
    "pytorch_tensors": Suite(_TORCH, "torch_tensors.rules"),
    "pytorch_observers": Suite(_TORCH, "torch_observers.rules"),
    "pytorch_layers": Suite(_TORCH, "torch_layers.rules"),
    "pytorch_layers_no_vnni": Suite(_TORCH, "torch_layers.saturating_rules", "no-vnni"),
    "pytorch_2_14_layers": Suite(_TORCH, "torch_layers.rules_of_2_14", prefix="pytorch-2.14"),
    "pytorch_networks": Suite(_TORCH, "torch_networks.rules"),
    "pytorch_networks_no_vnni": Suite(_TORCH, "torch_networks.rules", "no-vnni"),
    "onnxruntime_tensors": Suite(_ONNX, "onnx_tensors.rules"),
    "onnxruntime_layers": Suite(_ONNX, "onnx_layers.rules"),
    "onnxruntime_layers_no_vnni": Suite(_ONNX, "onnx_layers.saturating_rules", "no-vnni"),
    "onnx_node_cases": Suite(("onnx", *_ONNX), None),
    "tflite_reference": Suite(_LITERT, "tflite_rules.reference_rules"),
    "tflite_micro": Suite(("tflite-micro", *_LITERT), "tflite_rules.micro_rules"),
    "tflite_single": Suite(
        _LITERT, "tflite_rules.single_rounding_rules", variables={"RUY_PATHS": "1"}
    ),
    "tflite_variants": Suite(_LITERT, "tflite_rules.variant_rules"),
}


def write(name: str, path: Path, seed: int, live_values: int | None) -> None:
    """Records a suite in this process, whose environment must already suit it."""
    # PyTorch warns on each use of its deprecated quantization API.
    warnings.filterwarnings("ignore", module=r"torch\.|.*\.torch_")
    suite = SUITES[name]
    header: Case = {
        "suite": name,
        "framework": ", ".join(f"{each} {metadata.version(each)}" for each in suite.packages),
        "cpu": cpu.description(),
    }
    cases: Iterable[Case]
    if suite.rules is None:
        cases, header["skipped"] = import_module(".onnx_node_cases", __package__).convert()
    else:
        module, function = suite.rules.split(".")
        rules = getattr(import_module(f".{module}", __package__), function)()
        cases = (case for rule in rules for case in rule.cases(seed, live_values))

    # A failed run must not leave half a suite behind.
    unfinished = path.with_suffix(".part")
    try:
        with unfinished.open("w") as file:
            file.write(to_json(header).removesuffix("}") + ',"cases":[')
            for index, case in enumerate(cases):
                file.write(("\n" if index == 0 else ",\n") + to_json(case))
            file.write("\n]}\n")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
