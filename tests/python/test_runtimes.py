"""Live sessions of ONNX Runtime, and interpreters of LiteRT."""

import numpy as np
import onnxruntime
import pytest
import zeropoint as zp
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from safetensors.numpy import load_file

from .support import GRAPHS, MODELS, SAMPLES, SEVEN, refused

DIGITS = SAMPLES / "digits.tflite"


def session_and_inputs(path, is_from_bytes=False):
    session = onnxruntime.InferenceSession(path.read_bytes() if is_from_bytes else path)
    random = np.random.default_rng(0)
    shapes = ([n if isinstance(n, int) else 2 for n in each.shape] for each in session.get_inputs())
    return session, [random.normal(size=shape) for shape in shapes]


@pytest.mark.parametrize("name", ["qdq.uint8", "qoperator.uint8", "qoperator.int8", "qdq.int8"])
def test_a_session_agrees(name):
    inputs = load_file(GRAPHS / f"{name}.safetensors")
    session = onnxruntime.InferenceSession(GRAPHS / f"{name}.onnx")
    found = zp.compare(session, {key: x for key, x in inputs.items() if key.startswith("input_")})
    assert found.first_difference is None
    assert found.compared > 100


@pytest.mark.parametrize("is_from_bytes", [False, True])
@pytest.mark.parametrize("name", ["onnx_qdq", "onnx_qdq_per_channel", "onnx_qoperator"])
def test_an_edit_shows_in_a_sessions_first_layer(name, is_from_bytes):
    session, inputs = session_and_inputs(MODELS / f"{name}.onnx", is_from_bytes)
    assert zp.compare(session, inputs).first_difference is None
    model = zp.open_model(session)
    layer = next(each for each in model.layers if each.op == "conv2d")
    model.flip_bit(layer.weight, 0, 7)
    assert zp.compare(session, inputs, model=model).first_difference.layer == layer.name


def test_a_session_with_a_data_file():
    session, inputs = session_and_inputs(MODELS / "onnx_external.onnx")
    assert len(zp.dump_of(session, inputs)) > 1


@pytest.mark.parametrize(
    ("resolver", "other"), [(OpResolverType.AUTO, "tflite"), (OpResolverType.BUILTIN_REF, "litert")]
)
def test_an_interpreter_agrees_with_its_own_engine_alone(resolver, other):
    live = Interpreter(model_content=DIGITS.read_bytes(), experimental_op_resolver_type=resolver)
    found = zp.compare(live, SEVEN.reshape(8, 8))
    assert (found.first_difference, found.compared) == (None, 9)
    assert zp.compare(live, SEVEN, like=other).first_difference.layer == "1_conv_2d"


def test_an_interpreter_from_a_path_needs_that_path():
    live = Interpreter(str(DIGITS))
    with refused("model="):
        zp.compare(live, SEVEN)
    assert zp.compare(live, SEVEN, model=DIGITS).compared == 9
    edited = zp.open_model(DIGITS)
    edited.flip_bit("2_conv_2d.weight", 40, 7)
    assert zp.compare(live, SEVEN, model=edited).first_difference.layer == "2_conv_2d"


def test_a_dump_is_the_recorded_one():
    dump = zp.dump_of(Interpreter(model_content=DIGITS.read_bytes()), SEVEN)
    recorded = load_file(GRAPHS / "litert.seven.safetensors")
    shared = dump.keys() & recorded.keys()
    assert len(shared) == 8
    assert all(np.array_equal(dump[key], recorded[key]) for key in shared)


def test_what_is_not_live_is_refused():
    with refused("record"):
        zp.compare(DIGITS, SEVEN)
