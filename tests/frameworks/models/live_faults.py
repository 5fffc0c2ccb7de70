"""Repeats sampled trials on ResNet-18 in PyTorch, each on the file that its edit gives."""

import io
import random
import warnings
from collections.abc import Iterator
from pathlib import Path

import torch
import zeropoint as zp

from ..cpu import has_vnni
from ..graphs import vision_models
from .torch_files import quantize
from .truth import Outcome

_REPLAYED = 40


def checks(folder: Path) -> Iterator[Outcome]:
    torch.set_num_threads(1)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        module, images = vision_models.float_model("resnet18", 224)
        module.fuse_model()
        content = zp.open_model(quantize(module, images, "fbgemm")).save()
        clean = module(images[:2])
        kinds: dict[str, zp.FaultOptions] = {
            "weights": {"target": "weights"},
            "float biases": {"target": "biases"},
            "stored scale and zero point": {"target": "quant.scale,quant.zero_point"},
            "weights, at a bit error rate of 1e-6": {"bit_error_rate": 1e-6, "trials": 10},
        }
        for kind, own in kinds.items():
            options: zp.FaultOptions = {
                "like": "fbgemm",
                "saturate_pairs": not has_vnni(),
                "trials": 1,
            }
            report = zp.open_model(content).faults(images[:2], **(options | own))
            trials = [trial for trial in report.trials if not trial.refusal]
            trials = random.Random(0).sample(trials, min(len(trials), _REPLAYED))
            outcome = Outcome(f"fbgemm: {len(trials)} trials of faults in ResNet-18's {kind}")
            for trial in trials:
                model = zp.open_model(content)
                single = zp.BitFlip(trial.tensor or "", trial.index or (), trial.bit or 0)
                for flip in trial.flips if trial.tensor is None else [single]:
                    model.flip_bit(flip.tensor, flip.index, flip.bit)
                faulty = torch.jit.load(io.BytesIO(model.save()))(images[:2])
                theirs = [(faulty != clean).sum(), (faulty.argmax(1) != clean.argmax(1)).sum()]
                ours = [trial.changed_outputs or 0, trial.changed_predictions or 0]
                outcome.compare(f"{single}", ours, theirs)
            yield outcome
