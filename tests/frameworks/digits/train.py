"""Trains the Faults view's digit classifier, and records what PyTorch makes of it in integers.

    .toolchain/frameworks/bin/python -m tests.frameworks.digits.train

The digits are scikit-learn's copy of the UCI Optical Recognition of Handwritten Digits data, by
E. Alpaydin and C. Kaynak (CC BY 4.0).
"""

import json
import warnings
import zlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn
from torch.ao import quantization
from torch.nn import functional

from tests.frameworks.digits.pen_digits import pen_digits

ROOT = Path(__file__).resolve().parents[3]
DATA_FILE = ROOT / "web/src/views/faults/digits.json"
RECORDING_FILE = ROOT / "tests/fixtures/pytorch_digits.json"
CREDIT = (
    "The digits are from Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak, "
    "UCI Machine Learning Repository, https://doi.org/10.24432/C50P49, under CC BY 4.0. "
    "They are a shuffled part of scikit-learn's copy."
)

SEED = 1
WIDTHS = (64, 32, 16, 10)
HELD_OUT = 500
CALIBRATION = 100
PEN_COPIES = 25
STEPS = 6000
BATCH = 128
# A pixel counts the inked dots in a 4 by 4 block.
FULL_PIXEL = 16
PIXEL_LETTERS = "0123456789abcdefg"
# Its sums are exact on every CPU. Those of the x86 engines saturate without VNNI.
ENGINE = "qnnpack"


@dataclass(frozen=True)
class Digits:
    pixels: Tensor
    labels: Tensor

    @property
    def inputs(self) -> Tensor:
        return self.pixels / FULL_PIXEL

    def __getitem__(self, rows: slice | Tensor) -> "Digits":
        return Digits(self.pixels[rows], self.labels[rows])


@dataclass(frozen=True)
class Flip:
    """`layer` is a position in the network, ReLUs included; `index` is row-major."""

    layer: int
    index: int
    bit: int


# Each is a width, and the flips that are made together.
CASES: list[tuple[int, list[Flip]]] = [
    *((bits, []) for bits in range(8, 1, -1)),
    (8, [Flip(0, 100, 0)]),
    (8, [Flip(4, 22, 7)]),
    (8, [Flip(4, 37, 7)]),
    (8, [Flip(0, 1316, 7), Flip(2, 200, 6), Flip(4, 90, 7)]),
    (5, [Flip(2, 77, 4), Flip(4, 3, 3)]),
    (3, [Flip(4, 120, 2)]),
]


def distorted(inputs: Tensor) -> Tensor:
    """Slants, stretches, shifts and thickens digits, as another hand with another pen would."""
    count = len(inputs)
    reach = torch.tensor([[0.22, 0.25, 0.14], [0.12, 0.06, 0.06]])
    transforms = torch.eye(2, 3) + reach * (2 * torch.rand(count, 2, 3) - 1)
    grid = functional.affine_grid(transforms, [count, 1, 8, 8], align_corners=False)
    moved = functional.grid_sample(
        inputs.view(count, 1, 8, 8), grid, mode="bicubic", align_corners=False
    )
    ink = 0.75 + 0.6 * torch.rand(count, 1)
    return (moved.view(count, -1) * ink).clamp(0, 1)


def fit(model: nn.Module, digits: Digits, steps: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.015, total_steps=steps)
    for _ in range(steps):
        batch = digits[torch.randint(len(digits.labels), (BATCH,))]
        loss = functional.cross_entropy(model(distorted(batch.inputs)), batch.labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def train(digits: Digits) -> nn.Sequential:
    modules: list[nn.Module] = []
    for inputs, outputs in pairwise(WIDTHS):
        modules += [nn.Linear(inputs, outputs), nn.ReLU()]
    model = nn.Sequential(*modules[:-1])
    fit(model, digits, STEPS)
    return model.eval()


def short_decimals(values: Tensor) -> list[float]:
    return [round(value, 4) for value in values.flatten().tolist()]


def describe_layers(model: nn.Sequential) -> list[dict[str, Any]]:
    return [
        {
            "kind": "linear",
            "weight": {"shape": list(module.weight.shape), "values": short_decimals(module.weight)},
            "bias": short_decimals(module.bias),
        }
        if isinstance(module, nn.Linear)
        else {"kind": "relu"}
        for module in model
    ]


def rebuild(layers: list[dict[str, Any]]) -> nn.Sequential:
    """The network as the data file holds it, with its weights rounded."""
    model = nn.Sequential()
    for layer in layers:
        if layer["kind"] == "relu":
            model.append(nn.ReLU())
            continue
        outputs, inputs = layer["weight"]["shape"]
        linear = nn.Linear(inputs, outputs)
        linear.weight = nn.Parameter(torch.tensor(layer["weight"]["values"]).view(outputs, inputs))
        linear.bias = nn.Parameter(torch.tensor(layer["bias"]))
        model.append(linear)
    return model.eval()


def convert(layers: list[dict[str, Any]], calibration: Tensor, bits: int) -> Any:
    """Eager-mode static quantization. Module 0 quantizes, so layer i is module i + 1."""
    half = 2 ** (bits - 1)
    observer = quantization.MinMaxObserver
    model: Any = nn.Sequential(quantization.QuantStub(), *rebuild(layers)).eval()
    quantization.fuse_modules(model, [["1", "2"], ["3", "4"]], inplace=True)
    model.qconfig = quantization.QConfig(
        activation=observer.with_args(quant_min=0, quant_max=2 * half - 1),
        weight=observer.with_args(
            dtype=torch.qint8,
            qscheme=torch.per_tensor_symmetric,
            quant_min=-half,
            quant_max=half - 1,
        ),
    )
    quantization.prepare(model, inplace=True)
    model(calibration)
    return quantization.convert(model)


def with_codes(tensor: Tensor, codes: Tensor) -> Tensor:
    return torch._make_per_tensor_quantized_tensor(codes, tensor.q_scale(), tensor.q_zero_point())


def store_weights(module: Any, bits: int, flips: list[Flip]) -> None:
    """PyTorch stores whole bytes, so a narrower code is clamped and flipped here."""
    half = 2 ** (bits - 1)
    codes = module.weight().int_repr().clamp(-half, half - 1)
    for flip in flips:
        pattern = (int(codes.view(-1)[flip.index]) % (2 * half)) ^ (1 << flip.bit)
        codes.view(-1)[flip.index] = pattern - 2 * half if pattern >= half else pattern
    module.set_weight_bias(with_codes(module.weight(), codes), module.bias())


def describe_outcome(scores: Tensor, labels: Tensor) -> dict[str, Any]:
    predictions = scores.argmax(dim=1)
    return {"predictions": as_text(predictions), "correct": int((predictions == labels).sum())}


def record_case(model: Any, held_out: Digits, bits: int, flips: list[Flip]) -> dict[str, Any]:
    values = held_out.inputs
    layers = []
    for position, module in enumerate(model, start=-1):
        if isinstance(module, nn.Identity):
            continue
        if position >= 0:
            store_weights(module, bits, [flip for flip in flips if flip.layer == position])
        values = module(values)
        values = with_codes(values, values.int_repr().clamp(max=2**bits - 1))
        if position >= 0:
            layers.append(
                {
                    "layer": position,
                    "weight_crc32": zlib.crc32(module.weight().int_repr().numpy().tobytes()),
                    "output_crc32": zlib.crc32(values.int_repr().numpy().tobytes()),
                    "first_output": values.int_repr()[0].tolist(),
                }
            )
    return {
        "bits": bits,
        "flips": [vars(flip) for flip in flips],
        "layers": layers,
        **describe_outcome(values.int_repr(), held_out.labels),
    }


def as_text(numbers: Tensor) -> str:
    return "".join(PIXEL_LETTERS[int(number)] for number in numbers)


def write(path: Path, content: dict[str, Any]) -> None:
    """One line for each member, or for each item of a list."""

    def lines(value: Any) -> str:
        if isinstance(value, list):
            return "[\n" + ",\n".join(map(lines, value)) + "\n]"
        return json.dumps(value, separators=(",", ":"))

    members = ",\n".join(f'"{name}":{lines(value)}' for name, value in content.items())
    path.parent.mkdir(exist_ok=True)
    path.write_text("{\n" + members + "\n}\n")


def split_digits() -> tuple[Digits, Digits]:
    """Seeds PyTorch, and gives the digits to hold out and those to learn from."""
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    pixels, labels = load_digits(return_X_y=True)
    digits = Digits(torch.tensor(pixels).float(), torch.tensor(labels))
    digits = digits[torch.randperm(len(labels))]
    held_out, training = digits[:HELD_OUT], digits[HELD_OUT:]
    pen_pixels, pen_labels = pen_digits(PEN_COPIES)
    return held_out, Digits(
        torch.cat([training.pixels, pen_pixels]), torch.cat([training.labels, pen_labels])
    )


def main() -> None:
    warnings.filterwarnings("ignore", category=DeprecationWarning)
    torch.backends.quantized.engine = ENGINE
    held_out, training = split_digits()
    calibration = training[:CALIBRATION]

    layers = describe_layers(train(training))
    write(
        DATA_FILE,
        {
            "credit": CREDIT,
            "format": "A digit is 8 rows of 8 pixels from 0 to 16, each one letter in base 17.",
            "layers": layers,
            "calibration": [as_text(row) for row in calibration.pixels],
            "heldOut": [as_text(row) for row in held_out.pixels],
            "labels": as_text(held_out.labels),
        },
    )
    with torch.no_grad():
        in_floats = describe_outcome(rebuild(layers)(held_out.inputs), held_out.labels)
        cases = [
            record_case(convert(layers, calibration.inputs, bits), held_out, bits, flips)
            for bits, flips in CASES
        ]
    write(
        RECORDING_FILE,
        {"pytorch": torch.__version__, "engine": ENGINE, "float": in_floats, "cases": cases},
    )
    print(f"Of {HELD_OUT} held-out digits, the float network reads {in_floats['correct']}.")
    for case in cases:
        print(f"{case['bits']} bits, {len(case['flips'])} flipped: {case['correct']}")


if __name__ == "__main__":
    main()
