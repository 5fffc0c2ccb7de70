"""The results that are more than a table's fields, and what rebuilds a pickled one."""

from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from ._arrays import as_array
from ._fields import ModelDescription, RunResult, Step
from ._native import Params, QuantizedTensor, from_codes, params


class Steps(list[Step]):
    """A calculation, in order."""


class Outputs(list[NDArray[Any]]):
    """A model's outputs as its framework gives them: floats, or else codes.

    The attributes are those of `RunResult`, whose `outputs` have their names and parameters.
    """

    def __init__(self, result: RunResult) -> None:
        super().__init__(as_array(output) for output in result.outputs)
        self.like = result.like
        self.exact = result.exact
        self.outputs = result.outputs
        self.notes = result.notes
        self.inexact_layers = result.inexact_layers
        self.profile = result.profile


def with_tensor_names(description: ModelDescription) -> ModelDescription:
    """The core gives a layer's weight and bias as positions among the tensors."""

    def name_at(position: Any) -> str | None:
        return None if position is None else str(description.tensors[position].name)

    layers = [
        replace(layer, weight=name_at(layer.weight), bias=name_at(layer.bias))
        for layer in description.layers
    ]
    return replace(description, layers=layers)


def params_of(options: dict[str, Any]) -> Params:
    return params(**options)


def tensor_of(codes: NDArray[Any], given: Params) -> QuantizedTensor:
    return from_codes(codes, given)
