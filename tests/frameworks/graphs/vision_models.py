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
    # Random weights need the statistics of their own activations, or the signal dies out.
    torch.optim.swa_utils.update_bn([images], model)
    return model.eval(), images
