import importlib
import io

import numpy as np
import pytest
import torch
import zeropoint as zp
from safetensors.numpy import load_file

from .support import ROOT, refused

LOW_BIT = ROOT / "tests/fixtures/low_bit"


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "bfloat16"])
def test_a_cast_is_pytorchs(name):
    torch.manual_seed(0)
    x = torch.randn(3, 1000) * 4 ** torch.randn(3, 1000).mul(3)
    expected = x.to(getattr(torch, name)).float().numpy()
    np.testing.assert_array_equal(zp.decode(zp.encode(x, format=name)), expected)


def test_a_block_is_taken_apart_and_edited_in_place():
    x = np.array([[-4, 1.4] + [0] * 30], np.float32)
    tensor = zp.encode(x, format="q4_0")
    assert tensor.packed[:4].tolist() == [0x00, 0x38, 0x80, 0x8B]
    zp.flip_bit(tensor, (0, 1), 2)
    zp.set_code(tensor, (0, 2), 7)
    assert zp.unpack(tensor).codes[0, :3].tolist() == [0, 15, 7]
    out = np.empty(32, np.float32)
    assert zp.decode(zp.from_packed(tensor.packed, format="q4_0"), out) is out
    assert out[:3].tolist() == [-4, 3.5, -0.5]
    assert zp.explain_decode(tensor, (0, 16)).fields[0].bits[0].first_bit == 4
    assert zp.explain_encode(x, (0, 1), format="q4_0")[-1].id == "error"


def test_rules_are_found_and_formats_ranked():
    found = zp.diagnose_encode([465], [448], format="float8_e4m3fn")
    assert [match.like for match in found.matches] == ["pytorch-2.14", "onnxruntime"]
    assert zp.rank_formats([1, 0.31, -0.77])[0].format == "float16"
    assert zp.number_format("nf4") in zp.number_formats()
    assert zp.levels_of("nf4")[[0, 7, 15]].tolist() == [-1, 0, 1]


def test_bad_input_is_named():
    with refused("whole blocks"):
        zp.encode([1, 2, 3], format="mxfp4")
    with refused("EncodedTensor"):
        zp.decode([1, 2, 3])
    with refused("unpack"):
        zp.open_model(LOW_BIT / "awq.safetensors").codes("fc.weight")


def test_a_packed_layer_has_its_logical_codes():
    model = zp.open_model(LOW_BIT / "awq.safetensors")
    truth = load_file(LOW_BIT / "awq.safetensors.truth")
    np.testing.assert_array_equal(model.unpack("fc.weight").codes, truth["codes/fc.weight"])
    assert model.explain_decode("fc.weight", (3, 40)).value == truth["values/fc.weight"][3, 40]


def test_a_live_exported_program_opens():
    module = torch.nn.Sequential(torch.nn.Linear(3, 2))
    model = zp.open_model(torch.export.export(module, (torch.ones(1, 3),)))
    np.testing.assert_array_equal(model.values("0.weight"), module[0].weight.detach().numpy())


class Decomposed(torch.nn.Module):
    """What PT2E makes of a Linear, whose float weight stays behind."""

    def __init__(self):
        super().__init__()
        self.fc = torch.nn.Linear(2, 2)
        self.register_buffer("codes", torch.tensor([[1, -2], [3, 7]], dtype=torch.int8))

    def forward(self, x):
        ops, grid = torch.ops.quantized_decomposed, (0.25, 0, -128, 127, torch.int8)
        x = ops.dequantize_per_tensor(ops.quantize_per_tensor(x, *grid), *grid)
        weight = ops.dequantize_per_tensor(self.codes, 0.5, 0, -8, 7, torch.int8)
        return torch.nn.functional.linear(x, weight, self.fc.bias)


@pytest.mark.filterwarnings("ignore")
def test_a_linear_that_became_addmm_keeps_its_codes_and_their_range():
    importlib.import_module("torch.ao.quantization.fx._decomposed")
    module, x = Decomposed(), torch.tensor([[1.0, -0.75]])
    model = zp.open_model(torch.export.export(module, (x,)).run_decompositions())
    np.testing.assert_array_equal(model.session().run(x)[0], module(x).detach().numpy())
    assert [model.tensor(layer.weight).name for layer in model.layers] == ["codes"]
    assert "fc.weight" not in [tensor.name for tensor in model.tensors]
    assert (model.audit().weight_range.min, model.audit().weight_range.max) == (-8, 7)


@pytest.mark.filterwarnings("ignore")
def test_a_fake_quantizer_that_is_idle_gives_no_codes():
    quantization = torch.ao.quantization
    net = torch.nn.Sequential(torch.nn.Linear(3, 2))
    net.qconfig = quantization.get_default_qat_qconfig("x86")
    quantization.prepare_qat(net, inplace=True)

    def check(words):
        file = io.BytesIO()
        torch.save(net.state_dict(), file)
        model = zp.open_model(file.getvalue())
        assert words in " ".join(model.notes)
        np.testing.assert_array_equal(model.values("0.weight"), net[0].weight.detach().numpy())

    check("has not run")
    net(torch.ones(1, 3))
    net.apply(quantization.disable_fake_quant)
    check("switched off")
