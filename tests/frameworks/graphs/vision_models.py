"""torchvision's quantizable models, with seeded weights."""

from pathlib import Path
from typing import Any

import torch
import torchvision
from onnxruntime import quantization
from torch import nn

from ..cases import Array

NAMES = ("googlenet", "resnet18", "mobilenet_v2", "mobilenet_v3_large", "shufflenet_v2_x0_5")


def float_model(name: str, side: int) -> tuple[Any, torch.Tensor]:
    """Unfused, and with the images to calibrate it on."""
    torch.manual_seed(0)
    settings = (
        {"aux_logits": False, "init_weights": True, "transform_input": True}
        if name == "googlenet"
        else {}
    )
    model: nn.Module = getattr(torchvision.models.quantization, name)(**settings)
    images = torch.randn(4, 3, side, side)
    # Equal biases would be exported as one, which ONNX Runtime's quantizer cannot follow.
    for name_of_parameter, parameter in model.named_parameters():
        if name_of_parameter.endswith("bias"):
            nn.init.normal_(parameter, std=0.1)
    # Random weights need the statistics of their own activations, or the signal dies out.
    torch.optim.swa_utils.update_bn([images], model)
    return model.eval(), images


class _Images(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Array) -> None:
        self._left = ({"image": image[None]} for image in images)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._left, None)


def quantize_for_onnx(name: str, form: str, dtype: str, path: Path) -> Array:
    """Per channel, by ONNX Runtime's quantizer. Returns one of the images."""
    model, images = float_model(name, 224)
    torch.onnx.export(
        model, (images[:1],), path, input_names=["image"], opset_version=17, dynamo=False
    )
    quantization.quantize_static(
        path,
        path,
        _Images(images.numpy()),
        per_channel=True,
        quant_format=quantization.QuantFormat.QDQ
        if form == "qdq"
        else quantization.QuantFormat.QOperator,
        activation_type=quantization.QuantType.QUInt8
        if dtype == "uint8"
        else quantization.QuantType.QInt8,
    )
    return images[:1].numpy()
