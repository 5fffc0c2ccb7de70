import numpy as np
import onnx
import pytest
import torch
import zeropoint as zp
from torch import nn

from tests.frameworks.graphs import onnx_net, ports

from .support import SAMPLES, refused

DIGITS = np.load(SAMPLES / "digits.npy")
FLOATS = (SAMPLES / "digits-float.onnx").read_bytes()
# The same files then run alike with and without VNNI.
SAFE = {"reduce_range": True, "rank_on": len(DIGITS)}


def decibels(content, expected=None, inputs=DIGITS):
    """As ONNX Runtime itself has it."""
    if expected is None:
        [expected] = onnx_net.run(FLOATS, [inputs]).values()
    error = ports.run_onnx(content, [inputs])[0] - expected
    return 10 * np.log10(np.sum(expected**2) / np.sum(error**2))


@pytest.fixture
def model():
    return zp.open_model(FLOATS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype": "int8"},
        {"profile": "tensorrt"},
        {"method": "histogram"},
        {"method": "moving-average"},
        {"percentile": 99.9},
    ],
)
def test_the_reported_error_is_onnxruntimes(model, options):
    report = model.quantize_model(DIGITS, **SAFE, **options)
    assert (report.samples, report.folded_batch_norms) == (64, 3)
    assert report.output_sqnr_db == pytest.approx(decibels(report.bytes), abs=0.05)
    # An average of single samples' ranges clips the large ones.
    assert report.output_sqnr_db > (10 if "moving-average" in options.values() else 20)
    kinds = {node.op_type for node in onnx.load_from_string(report.bytes).graph.node}
    assert "BatchNormalization" not in kinds


def test_a_layers_error_alone_is_that_of_skipping_the_others(model):
    layers = model.quantize_model(DIGITS, **SAFE).layers
    assert [layer.rank for layer in sorted(layers, key=lambda x: x.alone_sqnr_db)] == [1, 2, 3, 4]
    for layer in layers:
        others = [each.name for each in layers if each is not layer]
        alone = model.quantize_model(DIGITS, skip=others, **SAFE)
        assert layer.alone_sqnr_db == pytest.approx(decibels(alone.bytes), abs=0.05)


def test_skipping_the_worst_layer_helps_in_onnxruntime():
    torch.manual_seed(0)
    net = nn.Sequential(*(nn.Conv2d(4, 4, 3, padding=1) for _ in range(3)))
    images = torch.randn(8, 4, 6, 6)
    with torch.no_grad():
        # One weight, which nothing reaches, takes up all of its channel's range.
        net[0].weight[0] = net[0].bias[0] = 0
        net[1].weight[:, 0, 0, 0] = 10
        expected = net(images).numpy()
    model = zp.open_model(net, images)
    whole = model.quantize_model(images, **SAFE)
    assert [layer.name for layer in whole.layers if layer.rank == 1] == ["1"]
    better = model.quantize_model(images, skip=["1"], **SAFE)
    assert better.output_sqnr_db > whole.output_sqnr_db + 10
    measured = decibels(better.bytes, expected, images.numpy())
    assert better.output_sqnr_db == pytest.approx(measured, abs=0.1)


def test_batches_may_come_in_any_parts(model):
    whole = model.quantize_model(DIGITS, rank_on=0)
    for parts in ([DIGITS[:10], DIGITS[10:]], list(DIGITS), DIGITS.reshape(64, 64)):
        assert model.quantize_model(parts, rank_on=0).bytes == whole.bytes


def test_the_tensorrt_profile_has_nothing_that_it_would_refuse(model):
    report = model.quantize_model(DIGITS, profile="tensorrt")
    for tensor in onnx.load_from_string(report.bytes).graph.initializer:
        values = onnx.numpy_helper.to_array(tensor)
        assert values.dtype not in (np.uint8, np.int32)
        assert "zero_point" not in tensor.name or not values.any()
    assert zp.open_model(report.bytes).audit().tensorrt_obstacles == []
    assert "never run" in report.notes[-1]
    usual = zp.open_model(model.quantize_model(DIGITS).bytes).audit()
    for words in ("no uint8", "no int32", "must be 0"):
        assert words in " ".join(usual.tensorrt_obstacles)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (DIGITS[..., :7], {}, "shape"),
        (DIGITS * np.nan, {}, "must be finite"),
        (DIGITS[:0], {}, "empty"),
        (DIGITS, {"skip": ["stem"]}, "/stem/stem.0/Conv"),
        (DIGITS, {"dtype": "int4"}, "uint8 or int8"),
        (DIGITS, {"dtype": "uint8", "profile": "tensorrt"}, "TensorRT takes int8"),
        (DIGITS, {"percentile": 10}, "percentile"),
    ],
)
def test_bad_input_is_named_before_long_work(model, data, options, words):
    told = []
    with refused(words):
        model.quantize_model(data, on_progress=told.append, **options)
    assert told == []


def test_what_is_no_float_graph_is_refused(digits):
    with refused("quantized already"):
        digits.quantize_model(DIGITS)
    with refused("no graph"):
        zp.open_model(nn.Linear(2, 2).state_dict()).quantize_model([[1, 2]])
    rows = torch.ones(1, 2)
    with refused("cannot run"):
        zp.open_model(nn.Sequential(nn.Linear(2, 2), nn.Mish()), rows).quantize_model(rows)
