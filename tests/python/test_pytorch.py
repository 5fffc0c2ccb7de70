import copy

import numpy as np
import pytest
import torch
import zeropoint as zp
from torch import nn
from torch.ao import quantization
from torch.ao.quantization import quantize_fx

from .support import engine_options, refused

torch.manual_seed(0)
IMAGES = torch.randn(2, 3, 8, 8)
VALUES = torch.randn(3, 5)
SCALES = torch.tensor([0.01, 0.02, 0.03])
ENGINES = ["x86", "fbgemm", "onednn", "qnnpack"]


class Net(nn.Module):
    """With a module that runs twice, in place, and an operator that is no module."""

    def __init__(self):
        super().__init__()
        self.quant, self.dequant = quantization.QuantStub(), quantization.DeQuantStub()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, 3, stride=2, padding=1))
        self.conv = nn.Conv2d(8, 8, 3, padding=1, groups=2)
        self.relu = nn.ReLU(inplace=True)
        self.skip = nn.quantized.FloatFunctional()
        self.fc = nn.Linear(128, 4)

    def forward(self, x):
        x = self.relu(self.stem(self.quant(x)))
        x = self.relu(self.skip.add(self.conv(x), x))
        return self.dequant(self.fc(torch.flatten(x, 1)))


def quantized(engine="x86", form="eager"):
    torch.backends.quantized.engine = engine
    net = Net().eval()
    if form == "fx":
        mapping = quantization.get_default_qconfig_mapping(engine)
        net = quantize_fx.prepare_fx(net, mapping, (IMAGES,))
        net(IMAGES)
        return quantize_fx.convert_fx(net)
    net.qconfig = quantization.get_default_qconfig(engine)
    net = quantization.prepare(net)
    net(IMAGES)
    net = quantization.convert(net)
    if form == "eager":
        return net
    return torch.jit.trace(net, IMAGES) if form == "traced" else torch.jit.script(net)


def run_here(model, live):
    return model.session(**engine_options(live)).run(IMAGES)[0]


@pytest.mark.parametrize(
    "theirs",
    [
        torch.quantize_per_tensor(VALUES, 0.1, 10, torch.quint8),
        torch.quantize_per_tensor(VALUES, 0.1, -3, torch.qint8).t(),
        torch.quantize_per_tensor(VALUES, 0.1, 0, torch.qint32),
        torch.quantize_per_tensor(VALUES, 0.5, 7, torch.quint4x2),
        torch.quantize_per_channel(VALUES, SCALES, torch.tensor([1, 2, 3]), 0, torch.qint8),
        torch.quantize_per_channel(VALUES.t(), SCALES, torch.tensor([1, 2, 3]), 1, torch.quint8),
        torch.quantize_per_channel(VALUES, SCALES, torch.tensor([1.5, 2, 3]), 0, torch.quint8),
    ],
)
def test_a_quantized_tensor_goes_in_and_out(theirs):
    ours = zp.from_torch(theirs)
    back = zp.to_torch(ours)
    assert np.array_equal(zp.dequantize(theirs), theirs.dequantize())
    assert torch.equal(back.dequantize(), theirs.dequantize())
    assert np.array_equal(back.int_repr(), ours.codes)
    assert back.qscheme() == theirs.qscheme()


def test_an_edit_of_pytorchs_own_tensor_is_refused_since_it_would_be_lost():
    theirs = torch.quantize_per_tensor(VALUES, 0.1, 10, torch.quint8)
    with refused("from_torch"):
        zp.set_code(theirs, 0, 3)
    ours = zp.from_torch(theirs)
    ours.codes[0, 0] = 3
    assert zp.to_torch(ours).int_repr()[0, 0] == 3


def test_what_pytorch_cannot_hold_is_refused():
    with refused("no scale"):
        zp.from_torch(VALUES)
    with refused("int16"):
        zp.to_torch(zp.quantize([1], dtype="int16"))
    with refused("block"):
        zp.to_torch(zp.quantize([1, 2], block_size=1))


@pytest.mark.parametrize("form", ["eager", "traced", "scripted", "fx"])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_live_module_agrees_in_every_layer(engine, form):
    found = zp.compare(quantized(engine, form), 2 * IMAGES)
    assert found.first_difference is None
    assert found.compared >= 4


@pytest.mark.parametrize("form", ["eager", "traced", "scripted", "fx"])
def test_an_edit_is_found_and_then_written_back(form):
    live = quantized(form=form)
    model = zp.open_model(live, IMAGES)
    before = live(IMAGES)
    assert np.array_equal(run_here(model, live), before)
    model.flip_bit("conv.weight", (0, 0, 1, 1), 7)
    model.flip_bit("fc.weight", (1, 2), 7)
    assert zp.compare(live, IMAGES, model=model).first_difference.layer == "conv"
    assert torch.equal(live(IMAGES), before)
    for _ in range(2):
        assert zp.write_back(model, live) == ["conv.weight", "fc.weight"]
    assert not torch.equal(live(IMAGES), before)
    assert np.array_equal(run_here(model, live), live(IMAGES))
    assert zp.compare(live, IMAGES, model=model).first_difference is None


def test_nothing_is_written_to_another_module():
    live, other = quantized(), quantized()
    other.conv = copy.deepcopy(live.conv)
    model, before = zp.open_model(live), other(IMAGES)
    model.flip_bit("conv.weight", 4, 7)
    model.flip_bit("fc.weight", 0, 7)
    with refused("another module"):
        zp.write_back(model, other)
    with refused('no tensor "conv.weight"'):
        zp.write_back(model, nn.Linear(1, 1))
    assert torch.equal(other(IMAGES), before)


def test_a_dynamic_module():
    torch.backends.quantized.engine = "fbgemm"
    live = quantization.quantize_dynamic(nn.Sequential(nn.Linear(5, 4)))
    model = zp.open_model(live)
    model.set_code("0.weight", 0, 77)
    zp.write_back(model, live)
    assert live[0].weight().int_repr()[0, 0] == 77
    assert zp.compare(live, VALUES.numpy()).first_difference is None


def test_a_comparison_leaves_the_module_and_its_input_as_they_were():
    live = nn.Sequential(nn.ReLU(inplace=True), nn.BatchNorm2d(3)).train()
    images, threads = IMAGES.clone(), torch.get_num_threads()
    assert np.array_equal(zp.dump_of(live, images)["output_0"].shape, IMAGES.shape)
    assert live.training
    assert live[1].training
    assert not live[1].running_mean.any()
    assert not live[1]._forward_hooks
    assert torch.equal(images, IMAGES)
    assert torch.get_num_threads() == threads


def test_a_module_that_cannot_be_scripted_opens_as_its_state_dict():
    class Dynamic(nn.Sequential):
        def forward(self, *inputs):
            return super().forward(*inputs)

    model = zp.open_model(Dynamic(quantized().fc))
    assert (model.graph, model.layers[0].op) == (None, "linear")
    assert "example_inputs" in model.notes[0]
