import copy
import io
import shutil

import numpy as np
import onnx
import pytest
import torch
import zeropoint as zp
from safetensors.numpy import load_file

from .support import GRAPHS, MODELS, SAMPLES, SEVEN, refused


def test_a_model_opens_from_whatever_holds_it():
    path = MODELS / "onnx_qdq.onnx"
    content = path.read_bytes()
    layers = zp.open_model(path).layers
    for source in (str(path), content, memoryview(content), io.BytesIO(content), onnx.load(path)):
        assert zp.open_model(source).layers == layers


@pytest.mark.parametrize(
    ("source", "words"),
    [("missing.pt", "No such file"), (SAMPLES, "directory"), (b"", "empty"), (3, "a path")],
)
def test_what_is_no_model_is_refused(source, words):
    with refused(words):
        zp.open_model(source)


def test_a_model_survives_the_rewriting_of_its_file(tmp_path):
    path = shutil.copy(SAMPLES / "digits.tflite", tmp_path)
    model = zp.open_model(path)
    (tmp_path / "digits.tflite").write_bytes(b"")
    assert model.session(like="litert").run(SEVEN)[0].argmax() == 7


def test_data_files(tmp_path):
    path = MODELS / "onnx_external.onnx"
    model, theirs = zp.open_model(path), onnx.load(path).graph.initializer
    data = {"onnx_external.data": (MODELS / "onnx_external.data").read_bytes()}
    for opened in (model, zp.open_model(path.read_bytes(), external_data=data)):
        for tensor in theirs:
            expected = onnx.numpy_helper.to_array(tensor).ravel()
            assert np.array_equal(opened.elements(tensor.name, 0, expected.size), expected)
    with pytest.warns(zp.Caveat, match="onnx_external.data"):
        model.save(tmp_path / "saved.onnx")
    with refused("its data file"):
        model.save(tmp_path / "onnx_external.data")


def test_tensors_are_pytorchs():
    model, state = zp.open_model(SAMPLES / "mlp.pt"), torch.load(SAMPLES / "mlp.pt")
    weight, _ = state["linear1._packed_params._packed_params"]
    for each in (model, zp.open_model(state)):
        assert each.codes("linear1.weight") == zp.from_torch(weight)
    assert np.array_equal(model.values("linear1.weight"), weight.dequantize())
    assert model.layer("linear1").output.scale == state["linear1.scale"].item()
    assert model.tensor(model.layer("linear1").weight).shape == tuple(weight.shape)
    assert model.params("linear1.bias") is None
    assert model.group_of("linear1.weight", (3, 0)) == 3
    with refused("linear1"):
        model.layer("linear_1")


def test_an_edit_reaches_the_saved_file(convnet, tmp_path):
    old = convnet.codes("conv1.weight").codes[0, 0, 0, -1]
    assert convnet.set_code("conv1.weight", (0, 0, 0, -1), -7).old_code == old
    assert convnet.flip_bit("conv1.weight", 2, 0).new_code == -8
    assert [change.index for change in convnet.changes] == [(0, 0, 0, 2)] * 2
    convnet.save(tmp_path / "edited.pt")
    file = io.BytesIO()
    convnet.save(file)
    assert file.getvalue() == convnet.save() == (tmp_path / "edited.pt").read_bytes()
    weight = torch.jit.load(tmp_path / "edited.pt").conv1._packed_params.unpack()[0]
    assert weight.int_repr()[0, 0, 0, 2] == -8


def test_a_write_to_a_models_codes_is_never_lost_in_silence(convnet):
    with pytest.raises(ValueError, match="read-only"):
        convnet.codes("conv1.weight").codes[0, 0, 0, 0] = 3
    with refused("set_code"):
        zp.flip_bit(convnet.codes("conv1.weight"), 0, 0)
    assert copy.copy(convnet.codes("conv1.weight")).codes.flags.writeable


def test_a_layer_runs_and_is_traced(convnet):
    assert convnet.missing_parameters("conv1") == []
    run = convnet.run("conv1", convnet.example_input("conv1"), like="qnnpack")
    trace = run.explain((0, 2, 3, 3))
    weights = convnet.codes("conv1.weight").codes.ravel()[list(run.weight_positions((0, 2, 3, 3)))]
    assert [term.weight for term in trace.terms] == weights.tolist()
    assert trace.steps[-2].result.value == run.codes.codes[0, 2, 3, 3]
    assert "qnnpack" in [match.like for match in run.diagnose(run.codes).matches]


def test_audit_and_export(convnet, tmp_path):
    assert convnet.audit().reduce_range == "likely"
    report = convnet.export(tmp_path / "all.npz")
    codes = convnet.codes("conv1.weight").codes
    assert report.bytes is None
    assert np.array_equal(np.load(tmp_path / "all.npz")["conv1.weight"], codes)
    assert b"conv1_weight" in convnet.export(format="h", layer="conv1").bytes


@pytest.mark.parametrize("like", ["tflite", "litert"])
def test_a_session_gives_the_recorded_engines_tensors(digits, like):
    recorded = load_file(GRAPHS / f"{like}.seven.safetensors")
    session = digits.session(like=like, threads=2)
    found = session.record(SEVEN).compare(recorded)
    assert (found.first_difference, found.compared >= 9) == (None, True)
    expected = recorded[str([value.name for value in digits.graph.values].index("probabilities"))]
    for given in (SEVEN, [SEVEN], {"pixels": SEVEN}, SEVEN.tolist(), torch.tensor(SEVEN)):
        outputs = session.run(given)
        assert isinstance(outputs, list)
        assert (outputs.like, outputs.exact, outputs[0].dtype) == (like, True, np.float32)
        assert np.array_equal(outputs[0], expected)


def test_a_dump_names_the_first_layer_that_differs(digits):
    recording = digits.session(like="tflite").record(SEVEN)
    found = recording.compare(GRAPHS / "litert.seven.safetensors")
    assert found.first_difference.layer == "1_conv_2d"
    assert "litert" in [match.like for match in found.diagnosis.matches]
    assert recording.compare(recording.dump()).differences == []
    assert recording.compare(digits.session(like="tflite").run(SEVEN)).compared == 1


def test_floats_are_real_values_even_if_whole():
    model = zp.open_model(GRAPHS / "litert.int8.tflite")
    inputs = [value for value in model.graph.values if value.name in model.graph.inputs]
    first = inputs[0]
    assert (first.dtype, first.zero_point != 0) == ("int8", True)
    for dtype, code in ((float, first.zero_point), (int, 0)):
        zeros = {value.name: np.zeros(value.shape, dtype) for value in inputs}
        assert (model.session(like="litert").record(zeros).tensor(first.name).codes == code).all()


def test_a_run_that_is_not_exact_warns():
    session = zp.open_model(SAMPLES / "mlp.pt").session()
    with pytest.warns(zp.Caveat, match="not known to be exact"):
        assert not session.run(np.ones((1, 32))).exact


def test_the_time_of_each_layer(digits):
    profile = digits.session(like="litert", time_layers=True).run(SEVEN).profile
    assert [each.layer for each in profile.layers] == [n.name for n in digits.graph_as_run().nodes]
