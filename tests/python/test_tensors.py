import copy
import pickle

import numpy as np
import pytest
import zeropoint as zp

from .support import refused


def test_the_formula():
    q = zp.quantize([4, 6, 8], scale=0.5, zero_point=1, dtype="int8")
    assert q.codes.tolist() == [9, 13, 17]
    assert (q.codes.dtype, q.dtype, q.shape, q.scale, q.zero_point) == (
        np.int8,
        "int8",
        (3,),
        0.5,
        1,
    )
    assert zp.dequantize(q).tolist() == [4, 6, 8]
    assert zp.dequantize(q).dtype == np.float32


@pytest.mark.parametrize(("like", "code"), [("pytorch", 8), ("onnxruntime", 7), ("tflite", 7)])
def test_each_rule_has_its_own_code(like, code):
    assert zp.quantize(2.25, scale=0.3, like=like).codes == code


def test_channels_and_blocks():
    q = zp.quantize([[1, 2], [3, 4]], scale=[0.5, 0.25], zero_point=[0, 1], axis=-2)
    assert q.codes.tolist() == [[2, 4], [13, 17]]
    assert zp.group_of(q, (1, 0)) == 1
    with pytest.raises(ValueError, match="read-only"):
        q.scale[0] = 1
    each = [1, 2, 3, 4]
    blocks = zp.from_codes([9] * 8, scale=each, zero_point=each, block_size=2)
    assert zp.dequantize(blocks).tolist() == [8, 8, 14, 14, 18, 18, 20, 20]


def test_a_write_to_the_codes_takes_effect():
    q = zp.quantize(np.zeros((2, 2)), scale=0.5, zero_point=1, dtype="int8")
    q.codes[0, 0] = 3
    q.codes[1] += 2
    zp.set_code(q, (0, -1), -1)
    zp.flip_bit(q, 3, 7)
    assert zp.dequantize(q).tolist() == [[1, -1], [1, -63]]
    view = q.codes
    q.codes = [[1, 1], [1, 5]]
    assert view.tolist() == [[1, 1], [1, 5]]


def test_a_code_that_a_narrow_dtype_lacks_is_never_used():
    q = zp.quantize([0, 1], scale=1, dtype="int4")
    with refused("int4"):
        zp.set_code(q, 0, 8)
    q.codes[0] = 100
    for use in (zp.dequantize, zp.pack_codes, zp.to_torch):
        with refused("100"):
            use(q)
    assert "100" in repr(q)


def test_parameters_are_a_value_of_their_own():
    params = zp.params(scale=0.5, zero_point=0.25, float_zero_point=True)
    assert zp.quantize([0.2], params).codes.tolist() == [1]
    assert zp.fake_quantize([0.3, 500], scale=0.5).tolist() == [0.5, 127.5]
    assert zp.quantize([1], {"scale": 0.5}) == zp.quantize([1], zp.quantize([9], scale=0.5))
    with refused("no scale or zero point"):
        zp.dequantize(np.ones(3, np.float32))
    with refused('unknown option "scale"'):
        zp.quantize([1], params, scale=2)


def test_calibration():
    reduced = zp.calibrate([0, 1], reduce_range=True)
    assert (reduced.quant_max, reduced.clamp_max) == (127, 255)
    assert zp.quantize(1.5, reduced).codes == 190
    observer = zp.observer()
    observer.observe([-1, 0])
    observer.observe([3])
    assert observer.params() == zp.quantize([-1, 3]).params
    assert observer.params().zero_point == 64
    assert observer.explain() == zp.explain_calibration([-1, 3])
    dynamic = zp.dynamic_quantize([-127, 128, 0.5], like="onnxruntime")
    assert dynamic.codes.tolist() == [0, 255, 127]
    assert zp.explain_dynamic_params([-127, 128], like="onnxruntime")[-1].result.value == 127


def test_transforming_codes():
    q = zp.from_codes([1, 2, 15], dtype="uint4", scale=0.5)
    assert zp.pack_codes(q).tolist() == [0x21, 0x0F]
    assert zp.unpack_codes(b"\x21\x0f", [3], q) == q
    assert (zp.multiply(q, 4).scale, zp.multiply(q, 4).codes.tolist()) == (2, [1, 2, 15])
    signed = zp.convert(zp.from_codes([0, 255], zero_point=10), np.int8)
    assert (signed.codes.tolist(), signed.zero_point) == ([-128, 127], -118)


@pytest.mark.parametrize(
    "options",
    [
        {"scale": 0.1, "zero_point": 3, "reduce_range": True},
        {"scale": [0.1, 0.2], "axis": 0, "dtype": "int4"},
        {"scale": [1, 2], "zero_point": [0.5, 1], "block_size": 1, "float_zero_point": True},
    ],
)
def test_copies_and_pickles_are_whole_and_apart(options):
    q = zp.quantize([0.3, 0.4], **options)
    assert pickle.loads(pickle.dumps(q.params)) == q.params
    for other in (copy.copy(q), copy.deepcopy(q), pickle.loads(pickle.dumps(q))):
        assert other == q
        other.codes[0] ^= 1
        assert other != q


def test_steps_and_diagnoses():
    steps = zp.explain_quantize(2.25, scale=0.3)
    assert (steps[0].id, steps[0].result.text) == ("scale", "7.5")
    assert zp.explain_dequantize(9, scale=0.5, zero_point=1)[-1].result.value == 4
    slips = {each.id: each.code for each in zp.try_slips(4, scale=0.5, zero_point=1)}
    assert slips["multiply-by-scale"] == 3
    matches = [each.like for each in zp.diagnose_quantize([2.25], [7], scale=0.3).matches]
    assert "onnxruntime" in matches
    assert "pytorch" not in matches
    q = zp.from_codes([9], scale=0.5, zero_point=1)
    assert zp.diagnose_dequantize(q, [4.5]).slips[0].id == "zero-point-left-in"


def test_text():
    parsed = zp.read_tensor("tensor([[-1., 3.]])")
    assert parsed.values.tolist() == [[-1, 3]]
    assert zp.calibrate(parsed).zero_point == 64
    codes = np.array([[1, -2], [3, 4]], np.int8)
    for form in ("npy", "csv", "json"):
        assert zp.read_tensor(zp.write_tensor(form, codes)).values.tolist() == codes.tolist()
    assert zp.read_stated_params("0.5 * (q + 3)").zero_point == (-3,)
    assert zp.format_number(0.1) == "0.1"
    assert zp.format_exact(0.1).startswith("0.10000000000000000555")


def test_statistics():
    assert zp.measure_error([3, 4], [3, 4.5]).max_abs == 0.5
    assert zp.errors_of([[3, 4]], [[3, 4.5]]).tolist() == [[0, 0.5]]
    assert zp.histogram_of([0, 1, 1], 2).counts == (1, 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"scale": 0}, "scale"),
        ({"scale": "0.5"}, "text"),
        ({"scale": True}, "a number"),
        ({"scale": 1, "zero_point": 300}, "300"),
        ({"scale": 1, "zeropoint": 1}, "zero_point"),
        ({"scale": 1, "dtype": np.float32}, "float32"),
        ({"scale": 1, "dtype": int}, "dtype"),
        ({"scale": 1, "like": "caffe"}, "onnxruntime"),
        ({"scale": 1, "symmetric": True}, "one or the other"),
        ({"scale": [1, 2, 3], "axis": 0}, "3"),
        ({"zero_point": 1}, "no scale"),
        ({"axis": 1.5}, "whole"),
        ({"symmetric": "no"}, "True or False"),
        ({"shape": [3]}, "shape"),
    ],
)
def test_bad_options_are_named(options, words):
    assert issubclass(zp.Error, ValueError)
    with refused(words):
        zp.quantize([1, 2], **options)
