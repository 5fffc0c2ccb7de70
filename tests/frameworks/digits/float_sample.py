"""Trains the sample digits-float.onnx, and saves some held-out digits with their labels.

    .toolchain/frameworks/bin/python -m tests.frameworks.digits.float_sample

It learns from the digits that train.py credits, whose labels these are.
"""

import numpy as np
import torch
from torch import nn

from tests.frameworks.digits.residual import SAMPLES, STEPS
from tests.frameworks.digits.train import fit, split_digits

SAVED = 64


def main() -> None:
    held_out, training = split_digits()
    torch.manual_seed(0)
    blocks = {
        "stem": nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU()),
        "depthwise": nn.Sequential(
            nn.Conv2d(8, 8, 3, 2, 1, groups=8), nn.BatchNorm2d(8), nn.ReLU()
        ),
        "pointwise": nn.Sequential(nn.Conv2d(8, 16, 1), nn.BatchNorm2d(16), nn.ReLU()),
        "flatten": nn.Flatten(),
        "dense": nn.Linear(256, 10),
    }
    model = nn.Sequential()
    for name, block in blocks.items():
        model.add_module(name, block)
    fit(nn.Sequential(nn.Unflatten(1, (1, 8, 8)), model), training, STEPS)
    images = held_out.inputs[:SAVED].view(-1, 1, 8, 8)
    torch.onnx.export(
        model.eval(),
        (images,),
        SAMPLES / "digits-float.onnx",
        input_names=["pixels"],
        output_names=["scores"],
        dynamic_axes={"pixels": {0: "batch"}, "scores": {0: "batch"}},
        do_constant_folding=False,
        dynamo=False,
    )
    np.save(SAMPLES / "digits.npy", images.numpy())
    np.savetxt(SAMPLES / "labels.csv", held_out.labels[:SAVED], "%d")


if __name__ == "__main__":
    main()
