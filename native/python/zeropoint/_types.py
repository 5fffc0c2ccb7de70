"""What the calls take, beyond the tables of fields."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import IO, Any, Protocol, SupportsIndex, TypeAlias, TypedDict

from numpy.typing import ArrayLike, NDArray

from ._fields import (
    ActivationParams,
    AnyTensor,
    CalibrationOptions,
    ConvGeometry,
    DynamicOptions,
    EncodeOptions,
    InputOptions,
    LayerOptions,
    MatmulOptions,
    NetworkConfig,
    ParamsOptions,
    ParsedTensor,
    RequantizeOptions,
    RuleOptions,
    RunOptions,
)
from ._native import Params, QuantizedTensor


class TorchTensor(Protocol):
    """A `torch.Tensor`, described so that checking types needs no PyTorch."""

    def int_repr(self) -> Any: ...


TensorLike: TypeAlias = ArrayLike | TorchTensor | ParsedTensor | AnyTensor
QuantizedLike: TypeAlias = QuantizedTensor | TorchTensor | AnyTensor | ParsedTensor
ParamsLike: TypeAlias = Params | ParamsOptions | QuantizedLike
# A name such as "int4" or "qint8", or a dtype of NumPy or PyTorch.
DTypeLike: TypeAlias = object
# A flat position, or one index for each axis.
Index: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Progress: TypeAlias = Callable[[float], object]
Path: TypeAlias = str | PathLike[str]
Destination: TypeAlias = Path | IO[bytes] | Callable[[bytes], object]
Tensors: TypeAlias = (
    TensorLike
    | QuantizedLike
    | Sequence[TensorLike | QuantizedLike]
    | Mapping[Any, TensorLike | QuantizedLike]
    | Path
)


class ShapeOption(TypedDict, total=False):
    shape: Sequence[int] | None
    """The shape of flat data."""


class OutOption(TypedDict, total=False):
    out: NDArray[Any] | None
    """An array of the result's dtype and shape, which saves allocating one."""


class CodesOptions(ParamsOptions, ShapeOption):
    pass


class CalibrateOptions(CalibrationOptions, ShapeOption):
    pass


class QuantizeOptions(ParamsOptions, CalibrateOptions):
    pass


class QuantizeIntoOptions(QuantizeOptions, OutOption):
    pass


class DequantizeOptions(CodesOptions, RuleOptions, OutOption):
    pass


class DynamicQuantizeOptions(DynamicOptions, ShapeOption):
    pass


class FormatOptions(EncodeOptions, ShapeOption):
    pass


class ExplainCalibrationOptions(CalibrateOptions, total=False):
    group: int | None


class PlaceOptions(CodesOptions, total=False):
    index: Index | None
    """With `shape`, it picks one of several scales."""


class ExplainOptions(PlaceOptions, RuleOptions):
    pass


class ExplainQuantizeOptions(ExplainOptions, total=False):
    fake: bool | None


class DiagnoseOptions(QuantizeOptions, total=False):
    dynamic: bool | None


class ProductOptions(MatmulOptions, InputOptions, OutOption):
    pass


class SumsOptions(RequantizeOptions, ShapeOption):
    pass


class Conv2dOptions(LayerOptions, ConvGeometry):
    pass


class NetworkOptions(NetworkConfig, total=False):
    config: str | None
    """The name of a PyTorch qconfig, such as "x86". By default "default_qconfig"."""
    calibration: TensorLike | Sequence[TensorLike] | None
    """One batch, or a list of them."""
    activations: ActivationParams | None
    """Parameters to use in place of calibrating."""
    activation_bits: int | None
    weight_bits: int | None


class LayerRunOptions(RunOptions, ShapeOption):
    pass


class ExampleOptions(LayerRunOptions, total=False):
    seed: int | None
