"""The two PyTorch models that the page offers as samples."""

import torch
from torch import nn
from torch.ao import quantization

from .torch_files import quantize, save_script
from .truth import ROOT

SAMPLES = ROOT / "web" / "public" / "samples"


class Mlp(nn.Module):
    """Linears with ReLUs between them, and a sigmoid at the end."""

    def __init__(self, widths: tuple[int, int, int, int, int]) -> None:
        super().__init__()
        self.quant = quantization.QuantStub()
        self.linear1 = nn.Linear(widths[0], widths[1])
        self.linear2 = nn.Linear(widths[1], widths[2])
        self.linear3 = nn.Linear(widths[2], widths[3])
        self.linear4 = nn.Linear(widths[3], widths[4])
        self.dequant = quantization.DeQuantStub()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = torch.relu(self.linear1(self.quant(x)))
        x = torch.relu(self.linear2(x))
        x = torch.relu(self.linear3(x))
        result: torch.Tensor = self.dequant(torch.sigmoid(self.linear4(x)))
        return result


class ConvNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.quant = quantization.QuantStub()
        self.conv1 = nn.Conv2d(3, 8, 3, padding=1)
        self.relu1 = nn.ReLU()
        self.conv2 = nn.Conv2d(8, 12, 3, stride=2, padding=1)
        self.relu2 = nn.ReLU()
        self.fc = nn.Linear(48, 10)
        self.dequant = quantization.DeQuantStub()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.relu1(self.conv1(self.quant(x)))
        x = torch.max_pool2d(self.relu2(self.conv2(x)), 2)
        result: torch.Tensor = self.dequant(self.fc(torch.flatten(x, 1)))
        return result


def record() -> None:
    SAMPLES.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(1)
    mlp = quantize(Mlp((32, 24, 16, 8, 2)), torch.randn(256, 32), "fbgemm")
    torch.save(mlp.state_dict(), SAMPLES / "mlp.pt")

    images = torch.randn(64, 3, 8, 8)
    fused = [["conv1", "relu1"], ["conv2", "relu2"]]
    convnet = quantize(ConvNet(), images, "fbgemm", fused)
    save_script(torch.jit.trace(convnet, images[:1]), SAMPLES / "convnet.pt")
