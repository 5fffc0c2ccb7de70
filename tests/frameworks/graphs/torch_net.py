"""Builds PyTorch programs on quantized tensors, with seeded scales, and runs their traces."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ..cases import Array
from ..models.torch_files import save_script
from .draws import Draws, Grid

DTYPES = {"uint8": torch.quint8, "int8": torch.qint8}

type Step = Callable[..., torch.Tensor]


def as_array(tensor: torch.Tensor) -> Array:
    return (tensor.int_repr() if tensor.is_quantized else tensor).detach().contiguous().numpy()


class Program(nn.Module):
    """It returns the result of every step."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        self.steps: list[tuple[Step, tuple[int, ...]]] = []

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, ...]:
        values = [x]
        for step, operands in self.steps:
            values.append(step(*(values[operand] for operand in operands)))
        return tuple(values[1:])


class Net(Draws):
    """A tensor goes by its position among `values`, which are those of an eager run."""

    def __init__(self, dtype: str, seed: int) -> None:
        super().__init__(np.random.default_rng(seed))
        self.dtype = dtype
        self.program = Program().eval()
        self.values: list[torch.Tensor] = []

    def normal(self, *shape: int) -> torch.Tensor:
        return torch.from_numpy(self.rng.normal(0, 1, shape).astype(np.float32))

    def grid_of(self, real: torch.Tensor) -> Grid:
        return self.grid_for(real.detach().numpy(), self.dtype)

    def input(self, *shape: int) -> int:
        self.values = [2 * self.normal(*shape)]
        return 0 if self.dtype == "float32" else self.quantized(0)

    def real(self, position: int) -> torch.Tensor:
        return self.values[position].dequantize()

    def quantized(self, position: int) -> int:
        grid = self.grid_of(self.values[position])
        return self.add(lambda x: torch.quantize_per_tensor(x, *grid, DTYPES[self.dtype]), position)

    def weight(self, *shape: int, per_channel: bool) -> torch.Tensor:
        codes = torch.from_numpy(self.rng.integers(-128, 128, shape).astype(np.float32))
        scales = torch.tensor([self.scale_near(0.004) for _ in range(shape[0])])
        if not per_channel:
            return torch.quantize_per_tensor(codes * scales[0], float(scales[0]), 0, torch.qint8)
        real = codes * scales.reshape(-1, *[1] * (len(shape) - 1))
        zero_points = torch.zeros(shape[0], dtype=torch.long)
        return torch.quantize_per_channel(real, scales.double(), zero_points, 0, torch.qint8)

    def add(self, step: Step, *operands: int) -> int:
        if isinstance(step, nn.Module):
            self.program.layers.append(step.eval())
        with torch.no_grad():
            self.values.append(step(*(self.values[operand] for operand in operands)))
        self.program.steps.append((step, operands))
        return len(self.values) - 1

    def save(self, path: Path) -> None:
        save_script(torch.jit.trace(self.program, self.values[0], check_trace=False), path)


def run(engine: str, path: Path, given: Array) -> dict[str, Array]:
    """Loading packs the weights, so the engine is chosen before."""
    torch.backends.quantized.engine = engine
    with torch.no_grad():
        outputs = torch.jit.load(io.BytesIO(path.read_bytes()))(torch.from_numpy(given))
    listed = [outputs] if isinstance(outputs, torch.Tensor) else outputs
    return {
        f"output_{n}": as_array(output)
        for n, output in enumerate(it for it in listed if it is not None)
    }
