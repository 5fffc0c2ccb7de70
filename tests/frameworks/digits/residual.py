"""Trains the sample digits.tflite, a digit classifier with a residual branch, and records its runs.

    .toolchain/frameworks/bin/python -m tests.frameworks.digits.residual

It learns from the digits that train.py credits, and LiteRT's own quantizer makes it int8.
"""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from safetensors.numpy import save_file
from torch import Tensor, nn

from tests.frameworks.digits.train import CALIBRATION, ROOT, fit, split_digits
from tests.frameworks.graphs import tflite_engines
from tests.frameworks.models.tflite_files import Builder, packed, quantized

CHANNELS = 8
STEPS = 1500
SAMPLES = ROOT / "web/public/samples"
_FUSED = schema.ActivationFunctionType


class Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(1, CHANNELS, 3, padding=1)
        self.first = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1)
        self.second = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1)
        self.dense = nn.Linear(16 * CHANNELS, 10)

    def forward(self, pixels: Tensor) -> Any:
        x = self.stem(pixels.view(-1, 1, 8, 8)).relu()
        x = (x + self.second(self.first(x).relu())).relu()
        return self.dense(nn.functional.max_pool2d(x, 2).permute(0, 2, 3, 1).flatten(1))


def as_tflite(model: Residual) -> bytes:
    net = Builder(0)

    def named(name: str, number: int) -> int:
        net.graph.tensors[number].name = name
        return number

    def then(op: str, name: str, inputs: list[int], shape: tuple[int, ...], options: Any) -> int:
        return net.operator(op, inputs, named(name, net.tensor("float32", shape)), options)

    def constants(name: str, weight: Tensor, bias: Any) -> list[int]:
        parts = {"weight": weight, "bias": bias}.items()
        return [
            named(f"{name}/{key}", net.constant("float32", x.detach().numpy())) for key, x in parts
        ]

    def conv(name: str, x: int, activation: int) -> int:
        layer = getattr(model, name)
        operands = [x, *constants(name, layer.weight.permute(0, 2, 3, 1), layer.bias)]
        options = schema.Conv2DOptionsT(schema.Padding.SAME, 1, 1, activation)
        return then("CONV_2D", name, operands, (1, 8, 8, CHANNELS), options)

    net.graph.inputs = [named("pixels", net.tensor("float32", (1, 8, 8, 1)))]
    x = conv("stem", net.graph.inputs[0], _FUSED.RELU)
    branch = conv("second", conv("first", x, _FUSED.RELU), _FUSED.NONE)
    x = then("ADD", "sum", [x, branch], (1, 8, 8, CHANNELS), schema.AddOptionsT(_FUSED.RELU))
    halving = schema.Pool2DOptionsT(schema.Padding.VALID, 2, 2, 2, 2)
    x = then("MAX_POOL_2D", "pooled", [x], (1, 4, 4, CHANNELS), halving)
    operands = [x, *constants("dense", model.dense.weight, model.dense.bias)]
    x = then("FULLY_CONNECTED", "scores", operands, (1, 10), schema.FullyConnectedOptionsT())
    net.graph.outputs = [
        then("SOFTMAX", "probabilities", [x], (1, 10), schema.SoftmaxOptionsT(1.0))
    ]
    return packed(net.model)


def main() -> None:
    held_out, training = split_digits()
    model = Residual()
    fit(model, training, STEPS)
    content = quantized(
        as_tflite(model), training.inputs[:CALIBRATION].view(-1, 1, 8, 8, 1).numpy()
    )
    (SAMPLES / "digits.tflite").write_bytes(content)

    images = held_out.inputs.view(-1, 1, 8, 8, 1).numpy()
    seven = images[held_out.labels.tolist().index(7)]
    np.savetxt(SAMPLES / "seven.csv", seven.reshape(8, 8), "%g", ",")
    for engine in ("tflite", "litert"):
        tensors = tflite_engines.run(engine, content, [seven])
        by_index = {str(index): values for index, values in tensors.items()}
        save_file(by_index, ROOT / f"tests/fixtures/graphs/{engine}.seven.safetensors")
    outputs = [
        list(tflite_engines.run("litert-reference", content, [x]).values())[-1] for x in images
    ]
    right = (np.argmax(outputs, axis=-1).ravel() == held_out.labels.numpy()).sum()
    print(f"Of {len(images)} held-out digits, it reads {right}.")


if __name__ == "__main__":
    main()
