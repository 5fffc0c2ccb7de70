"""Quantizes a pretrained ResNet-18 here and with ONNX Runtime's quantizer, on the same data."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
import zeropoint as zp
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from safetensors.torch import load_file
from sklearn.datasets import load_sample_images
from torchvision.transforms import functional

from ..cases import Array
from ..cpu import has_vnni
from ..graphs import ports
from .truth import Outcome

_NAME = "timm/resnet18.a1_in1k"
_CALIBRATED_ON = 32


def _crops(count: int) -> Array:
    """Of the two photographs that scikit-learn has, at several sizes."""
    photos, random = load_sample_images().images, np.random.default_rng(0)
    crops = []
    for position in range(count):
        photo = functional.to_tensor(photos[position % 2].copy())
        side = int(random.integers(150, 420))
        top, left = (int(random.integers(length - side)) for length in photo.shape[1:])
        crop = functional.resized_crop(photo, top, left, side, side, [224, 224])
        crops.append(functional.normalize(crop, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    return torch.stack(crops).numpy()


class _Reader:
    def __init__(self, images: Array) -> None:
        self._images = iter(images)

    def get_next(self) -> dict[str, Any] | None:
        return next(({"image": image[None]} for image in self._images), None)


def checks(folder: Path) -> Iterator[Outcome]:
    try:
        weights = load_file(hf_hub_download(_NAME, "model.safetensors"))
    except OSError as error:
        yield Outcome(_NAME, skipped=f"it cannot be fetched: {error}")
        return
    module = torchvision.models.resnet18().eval()
    module.load_state_dict(weights)
    calibration, held_out = np.split(_crops(2 * _CALIBRATED_ON), 2)
    source, written = folder / "float.onnx", folder / "theirs.onnx"
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        expected = module(torch.from_numpy(held_out)).numpy()
        example = (torch.from_numpy(calibration[:1]),)
        axes = {"image": {0: "batch"}}
        torch.onnx.export(
            module, example, source, input_names=["image"], dynamic_axes=axes, dynamo=False
        )
        traced = zp.open_model(module, example)

    def decibels(content: bytes) -> float:
        error = ports.run_onnx(content, [held_out])[0] - expected
        return float(10 * np.log10(np.sum(expected**2) / np.sum(error**2)))

    # Without VNNI, ONNX Runtime would saturate on either file.
    reduces = not has_vnni()
    quantization.quantize_static(
        source,
        written,
        _Reader(calibration),
        per_channel=True,
        reduce_range=reduces,
        activation_type=quantization.QuantType.QUInt8,
    )
    theirs = decibels(written.read_bytes())
    for form, model in (("ONNX", zp.open_model(source)), ("TorchScript", traced)):
        report = model.quantize_model(calibration, reduce_range=reduces, rank_on=0)
        ours = decibels(report.bytes or b"")
        subject = (
            f"{_NAME} from {form}: {ours:.1f} dB, and by ONNX Runtime's quantizer {theirs:.1f}"
        )
        yield Outcome(subject, expected.size, [] if ours >= theirs - 1 else ["over 1 dB worse"])
