"""torchvision's quantizable models, with seeded weights."""

from typing import Any

import torch
import torchvision
from torch import nn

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
