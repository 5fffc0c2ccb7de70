"""Dumps each module's output from a run of an eager PyTorch model."""

from collections import defaultdict
from functools import partial

import torch
from torch import nn

from ..cases import Array
from .torch_net import as_array


def dump_of(model: nn.Module, *inputs: torch.Tensor) -> dict[str, Array]:
    """A module that runs more than once has no one output, and is left out."""
    outputs: dict[str, list[Array]] = defaultdict(list)

    def keep(name: str, _module: nn.Module, _inputs: object, output: object) -> None:
        if isinstance(output, torch.Tensor):
            # A later layer may change it in place.
            outputs[name].append(as_array(output).copy())

    hooks = [
        # A QFunctional is no callable, but passes its result through an empty observer.
        module.register_forward_hook(partial(keep, name.removesuffix(".activation_post_process")))
        for name, module in model.named_modules()
        if name
    ]
    with torch.no_grad():
        model(*inputs)
    for hook in hooks:
        hook.remove()
    return {name: each[0] for name, each in outputs.items() if len(each) == 1}
