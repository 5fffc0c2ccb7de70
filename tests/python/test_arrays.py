"""What comes in without a copy, and how long what goes out lives."""

import gc
import tracemalloc

import numpy as np
import pytest
import torch
import zeropoint as zp

from .support import SAMPLES, SEVEN, refused

VALUES = np.arange(24, dtype=np.float32).reshape(4, 6)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "given",
    [
        VALUES.tolist(),
        list(VALUES),
        np.asfortranarray(VALUES),
        VALUES[::-1].copy()[::-1],
        np.repeat(VALUES, 2, axis=1)[:, ::2],
        unaligned(VALUES),
        np.ma.array(VALUES),
        memoryview(VALUES),
        *(VALUES.astype(dtype) for dtype in (">f4", "f2", "f8", "i1", "u2", "u4", "i8", "u8")),
        torch.tensor(VALUES, requires_grad=True),
        torch.tensor(VALUES.T).T,
        torch.nn.Parameter(torch.tensor(VALUES)),
        torch.tensor(VALUES).bfloat16(),
    ],
)
def test_every_layout_and_dtype_gives_the_same_codes(given):
    assert np.array_equal(zp.quantize(given, scale=0.5).codes, 2 * VALUES)


@pytest.mark.parametrize("given", [3, 3.0, np.float32(3), np.array(3), torch.tensor(3.0)])
def test_one_value_has_no_axes(given):
    assert zp.quantize(given, scale=given, zero_point=given).codes.tolist() == 4


def test_an_empty_tensor_keeps_its_shape():
    assert zp.dequantize(zp.quantize(np.empty((0, 3)), scale=1)).shape == (0, 3)


@pytest.mark.parametrize(
    "dtype", ["int8", "qint8", np.int8, np.dtype("i1"), torch.int8, torch.qint8]
)
def test_dtypes_of_numpy_and_pytorch(dtype):
    assert zp.quantize([-1], scale=1, dtype=dtype).dtype == "int8"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (None, "real numbers"),
        ([[1], [2, 3]], "not an array"),
        (["1"], "real numbers"),
        ("1, 2", "read_tensor"),
        ([1j], "complex"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        (zp.from_codes([1]), "quantized tensor"),
        (torch.ones(2).to_sparse(), "not an array"),
    ],
)
def test_what_is_not_numbers_is_refused(given, words):
    with refused(words):
        zp.quantize(given, scale=1)


@pytest.mark.parametrize("wrap", [np.asarray, torch.from_numpy])
def test_a_plain_array_is_read_where_it_lies(wrap):
    values = np.ones(1 << 20, np.float32)
    assert np.shares_memory(zp._arrays.as_array(wrap(values)), values)
    tracemalloc.start()
    zp.quantize(wrap(values), scale=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes // 10


def test_out_is_written_in_place_or_refused():
    codes, values = np.zeros((4, 6), np.uint8), np.zeros((4, 6), np.float32)
    q = zp.quantize(VALUES, scale=1, out=codes)
    assert np.shares_memory(q.codes, codes)
    assert zp.dequantize(q, out=values) is values
    assert np.array_equal(values, VALUES)
    frozen = codes.copy()
    frozen.flags.writeable = False
    for out in (values, codes[:2], np.asfortranarray(codes), frozen, [0] * 24):
        with refused("out must be"):
            zp.quantize(VALUES, scale=1, out=out)


def test_an_out_that_overlaps_the_input_is_refused():
    values = VALUES.copy().ravel()
    with refused("overlap"):
        zp.dequantize(values.view(np.uint8)[:24], scale=1, out=values)


def test_views_and_handles_outlive_what_made_them():
    content = bytearray((SAMPLES / "digits.tflite").read_bytes())
    model = zp.open_model(content)
    content[:] = bytes(len(content))
    weights = model.codes("1_conv_2d.weight").codes[1:]
    expected = weights.copy()
    codes = zp.quantize(VALUES, scale=1).codes[1]
    session = model.session(like="litert")
    recording = session.record(SEVEN)
    first = session.run(SEVEN)[0]
    session.run(np.zeros_like(SEVEN))
    del model, session
    gc.collect()
    litter = [zp.quantize(np.full(size, 99.0), scale=1) for size in range(1, 200)]
    assert np.array_equal(weights, expected)
    assert np.array_equal(codes, VALUES[1])
    assert first.argmax() == 7
    assert np.array_equal(recording.tensor("output_0").values, first)
    assert recording.explain("4_add", 0).steps
    del litter
