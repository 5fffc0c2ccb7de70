"""Whole models as C, as chained vectors and as QDQ ONNX, beside their own frameworks."""

import io
import re
import subprocess

import numpy as np
import onnx
import pytest
import torch
import zeropoint as zp
from safetensors.numpy import load_file

from tests.frameworks.graphs import port_cases, ports

from .support import GRAPHS, MODELS, SAMPLES, SEVEN, refused

IMAGES = np.random.default_rng(0).normal(size=(3, 3, 8, 8)).astype(np.float32)
HOSTILE = '*/ #error "\\\n??/ %s é'

# These have a C function of their own, or a way of their own to one.
WRITTEN = {
    "tflite int8": "conv depthwise fully_connected add sub mul softmax mean average_pool_2d "
    "max_pool_2d resize_bilinear resize_nearest_neighbor concatenation pad transpose "
    "strided_slice argmax hard_swish",
    "litert int8": "conv add mul softmax mean resize_bilinear quantize",
    "litert-reference uint8": "conv fully_connected softmax resize_bilinear concatenation",
    "tflite int16": "conv transpose_conv add",
    "qdq uint8": "conv conv1d gemm add mul softmax global_average_pool concat",
    "fbgemm uint8": "conv2d depthwise conv_transpose linear add broadcast_mul concat "
    "average_pool sigmoid",
    "onednn uint8": "linear",
    "qnnpack uint8": "conv2d add adaptive_pool",
}
MAKERS = {(engine, name): make for engine, name, make in port_cases.cases()}
CASES = [(engine, name) for engine, names in WRITTEN.items() for name in names.split()]


@pytest.mark.filterwarnings("ignore::zeropoint.Caveat")
@pytest.mark.parametrize(("engine", "name"), CASES)
def test_an_operator_in_c_is_its_frameworks(engine, name, tmp_path):
    torch.set_num_threads(1)
    case = MAKERS[engine, name](3, tmp_path)
    if case.options.get("saturate_pairs") and engine.startswith("onednn"):
        pytest.skip("oneDNN's saturation is not written")
    case.model.export(tmp_path / "model.c", inputs=case.inputs, **case.options)
    for ours, theirs in zip(
        ports.run_c(tmp_path / "model.c", case.inputs), case.outputs, strict=True
    ):
        assert np.array_equal(ours, theirs)


@pytest.mark.filterwarnings("ignore::zeropoint.Caveat")
@pytest.mark.parametrize(
    ("engine", "name"),
    [each for each in MAKERS if each[0] in ("litert int8", "qdq uint8", "onednn uint8")],
)
def test_an_operator_in_onnx_is_within_a_step_of_its_frameworks(engine, name, tmp_path):
    case = MAKERS[engine, name](3, tmp_path)
    with ports.unless_refused():
        report = case.model.export(format="onnx", inputs=case.inputs, like=case.options["like"])
        outputs = ports.run_onnx(report.bytes, case.inputs)
        exact = case.model.session(like=case.options["like"]).run(case.inputs)
        assert [(each.shape, each.dtype) for each in outputs] == [(x.shape, x.dtype) for x in exact]
        assert all((move.largest_in_steps or 0) <= 1 for move in report.output_moves)
        return
    assert name in ("dynamic", "adaptive_pool")


def test_under_tflite_the_c_has_no_floats_and_no_allocation(digits, tmp_path):
    source = tmp_path / "model.c"
    digits.export(source)
    assert not re.search("float|double|alloc|math.h", source.read_text())
    recorded = load_file(GRAPHS / "tflite.seven.safetensors")
    index = {value.name: str(at) for at, value in enumerate(digits.graph.values)}
    first, last = (recorded[index[digits.graph.nodes[at].outputs[0]]] for at in (0, -2))
    assert np.array_equal(ports.run_c(source, [first])[0], last)


def test_the_self_test_names_a_layer_that_differs(digits, tmp_path):
    text = digits.export(format="c").bytes.decode()
    faulty = re.sub(r"(zp_2_conv_2d_bias\[8\] = \{\s+)", r"\g<1>3000 + ", text)
    (tmp_path / "model.c").write_text(faulty)
    subprocess.run(["cc", "-DZP_SELF_TEST", "model.c"], cwd=tmp_path, check=True)
    run = subprocess.run(["./a.out"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout.split(",")[0]) == (1, "zp_2_conv_2d differs")


def test_a_state_dict_needs_its_order(tmp_path):
    model, recorded = (
        zp.open_model(SAMPLES / "mlp.pt"),
        load_file(GRAPHS / "fbgemm.mlp.safetensors"),
    )
    with refused("order"):
        model.export(tmp_path / "model.c")
    order = "quant,linear1,relu,linear2,relu,linear3,relu,linear4,sigmoid,dequant"
    rows = recorded["input_0"]
    model.export(tmp_path / "model.c", order=order, inputs=rows, saturate_pairs=True)
    # No fused multiply-add may come of a CPU that has one.
    [output] = ports.run_c(tmp_path / "model.c", [rows], ["-std=gnu99", "-O3", "-march=native"])
    assert np.array_equal(output, recorded["dequant"])
    arrays = np.load(io.BytesIO(model.export(order=order, inputs=rows).bytes))
    codes = arrays["chain.linear4.output"]
    assert np.array_equal(codes, recorded["linear4"])
    # PyTorch's sigmoid gives codes in steps of 1/256.
    assert np.array_equal(arrays["chain.sigmoid.table"][codes] / 256, recorded["dequant"])


def test_the_chain_is_the_frameworks_run(digits):
    arrays = np.load(io.BytesIO(digits.export(input=SEVEN, like="litert").bytes))
    recorded = load_file(GRAPHS / "litert.seven.safetensors")
    index = {value.name: str(at) for at, value in enumerate(digits.graph.values)}
    for node in digits.graph.nodes:
        assert np.array_equal(arrays[f"chain.{node.name}.output"], recorded[index[node.outputs[0]]])
    alone = [array.name for array in digits.export(layer="7_softmax").arrays]
    assert {"chain.6_fully_connected.output", "chain.7_softmax.exponential"} <= set(alone)


def test_what_narrow_multipliers_cost(digits, tmp_path):
    assert not any(cost.differing_in_chain for cost in digits.export(multiplier_bits=31).port_costs)
    exact = np.load(io.BytesIO(digits.export(input=SEVEN).bytes))
    report = digits.export(input=SEVEN, multiplier_bits=5)
    narrow = np.load(io.BytesIO(report.bytes))
    for cost in report.port_costs:
        name = f"chain.{cost.layer}.output"
        assert cost.differing_in_chain == (narrow[name] != exact[name]).sum()
    first, second = report.port_costs[1:3]
    assert 0 < first.differing_alone == first.differing_in_chain
    assert second.differing_alone < second.differing_in_chain
    # Each multiplier is the nearest that has five bits.
    wide, short = (
        np.ldexp(each["chain.1_conv_2d.multiplier"], each["chain.1_conv_2d.shift"])
        for each in (exact, narrow)
    )
    fraction, exponent = np.frexp(wide)
    assert np.array_equal(short, np.ldexp(np.floor(fraction * 32 + 0.5) / 32, exponent))
    digits.export(tmp_path / "model.c", input=SEVEN, multiplier_bits=5)
    [output] = ports.run_c(tmp_path / "model.c", [narrow["chain.0_quantize.output"]])
    assert np.array_equal(output, narrow["chain.7_softmax.output"])


def test_a_pytorch_model_as_onnx_keeps_its_codes_and_its_edits(convnet):
    convnet.set_code("conv2.weight", 5, -77)
    report = convnet.export(format="onnx", inputs=IMAGES[:1], like="qnnpack")
    stored = {each.name: each for each in onnx.load_from_string(report.bytes).graph.initializer}
    for layer in ("conv1", "conv2", "fc"):
        weight = convnet.codes(f"{layer}.weight")
        codes, scales = (stored[f"{layer}.weight{end}"] for end in ("", "_scale"))
        assert np.array_equal(onnx.numpy_helper.to_array(codes), weight.codes)
        assert np.array_equal(onnx.numpy_helper.to_array(scales), np.float32(weight.scale))
    torch.backends.quantized.engine = "qnnpack"
    theirs = torch.jit.load(io.BytesIO(convnet.save()))(torch.tensor(IMAGES)).numpy()
    # Its batch is free.
    [moved] = ports.run_onnx(report.bytes, [IMAGES])
    step = convnet.layer("fc").output.scale
    assert abs(moved - theirs).max() <= 2.01 * step
    assert "ONNX Runtime's arithmetic" in report.notes[-1]


@pytest.mark.parametrize("kind", [torch.nn.MaxPool2d, torch.nn.AvgPool2d])
def test_a_window_that_would_start_in_the_padding_is_dropped_in_onnx_too(kind):
    pool, image = kind(2, 2, 1, ceil_mode=True), torch.arange(30.0).reshape(1, 1, 5, 6)
    content = zp.open_model(pool, image).export(format="onnx", inputs=image).bytes
    assert np.array_equal(ports.run_onnx(content, [image.numpy()])[0], pool(image))


def test_a_torchscript_file_gets_a_shape_that_works(convnet):
    assert "[1, 3, 8, 8] was taken" in convnet.export(format="c").notes[0]


@pytest.mark.parametrize("form", ["c", "onnx"])
def test_names_stay_text(form, tmp_path):
    proto = onnx.load(MODELS / "onnx_qdq_per_channel.onnx")
    for node in proto.graph.node:
        node.name = HOSTILE
    path = tmp_path / f"model.{form}"
    zp.open_model(proto).export(path)
    if form == "c":
        assert ports.run_c(path, None) == []
    else:
        onnx.checker.check_model(path, full_check=True)
        assert any(node.name.startswith(HOSTILE) for node in onnx.load(path).graph.node)


def test_what_cannot_be_written_is_refused_by_node(digits, tmp_path):
    dynamic = zp.open_model(MODELS / "onnx_dynamic.onnx")
    node = next(node.name for node in dynamic.graph.nodes if node.op == "dynamic_quantize")
    for form in ("c", "onnx"):
        with refused(f"(?s)cannot be written.*{re.escape(node)}: "):
            dynamic.export(tmp_path / f"model.{form}")
        with refused("takes no layer"):
            digits.export(format=form, layer="1_conv_2d")
    assert not list(tmp_path.iterdir())
    with refused("from 1 to 32"):
        digits.export(multiplier_bits=0)
    with refused("must be finite"):
        digits.export(format="c", inputs=np.full_like(SEVEN, np.inf))
