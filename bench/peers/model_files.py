"""The whole models that are timed, as files. They are made once, and kept in the build folder."""

import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from tests.frameworks.graphs import vision_models
from tests.frameworks.models.torch_files import quantize, save_as

from .modules import BUILD

FOLDER = BUILD / "models"
VISION = ("googlenet", "resnet18", "mobilenet_v2", "mobilenet_v3_large")
TORCH_ENGINES = ("fbgemm", "onednn")


def images() -> Path:
    """An .npz file of one image."""
    path = FOLDER / "image.npz"
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(path, input_0=np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32))
    return path


def as_onnx(name: str) -> Path:
    """As uint8 QDQ."""
    path = FOLDER / f"{name}.onnx"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        logging.disable(logging.WARNING)  # the quantizer's advice
        vision_models.quantize_for_onnx(name, "qdq", "uint8", path)
    return path


def as_torchscript(name: str, engine: str, way: str = "frozen") -> Path:
    path = FOLDER / f"{name}.{engine}.{way}.pt"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        model, calibration = vision_models.float_model(name, 224)
        model.fuse_model()
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            save_as(quantize(model, calibration, engine), calibration[:1], way, path)
    return path


def transformer() -> tuple[Path, Path]:
    """The model, and an .npz file of 128 tokens. Raises an OSError if it cannot be fetched."""
    model = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"))
    tokens = np.random.default_rng(0).integers(1000, 20000, (1, 128))
    path = FOLDER / "tokens.npz"
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(path, input_0=tokens, input_1=np.ones_like(tokens), input_2=np.zeros_like(tokens))
    return model, path
