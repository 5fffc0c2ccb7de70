import numpy as np
import pytest
import zeropoint as zp

from .support import refused

RANDOM = np.random.default_rng(0)


def test_products_are_exact():
    a = RANDOM.integers(0, 256, (13, 70), np.uint8)
    b = RANDOM.integers(-128, 128, (70, 19), np.int8)
    expected = (a.astype(np.int64) - 7) @ b
    assert np.array_equal(zp.matmul(zp.from_codes(a, zero_point=7), zp.from_codes(b)), expected)
    packed, out = zp.pack_weights(b.T, layout="NxK"), np.empty((13, 19), np.int32)
    assert (packed.depth, packed.columns) == (70, 19)
    assert zp.matmul(a, packed, zero_point=7, out=out) is out
    assert np.array_equal(out, expected)
    with refused("int8 or of uint8"):
        zp.matmul(a.tolist(), packed)


def test_pair_saturation():
    a, b = zp.from_codes([[255, 255]]), zp.from_codes([[127], [127]], dtype="int8")
    assert zp.matmul(a, b).item() == 64770
    assert zp.matmul(a, b, saturate_pairs=True).item() == 32767
    assert zp.explain_matmul(a, b, (0, 0), saturate_pairs=True).pairs[0].kept == 32767
    assert all(each.saturate_pairs for each in zp.diagnose_matmul(a, b, [[32767]]).matches)


def test_requantizing():
    options = {"fixed_point": {"multiplier": 1583594044, "shift": -9}, "output": {"dtype": "int8"}}
    assert zp.requantize([7984], like="tflite", **options).codes.tolist() == [12]
    assert zp.requantize([10000], output={"scale": 0.2}).codes.tolist() == [255]
    assert zp.explain_requantize([7984], 0, like="tflite", **options)[-2].result.value == 12
    assert zp.diagnose_requantize([10], [5], output={"scale": 2}).matches


def test_linear():
    x = zp.quantize([[1, 2]], scale=0.5, zero_point=1)
    weight = zp.quantize([[-1, 2]], dtype="int8", scale=0.5)
    output = {"scale": 0.5, "zero_point": 10}
    layer = zp.linear(weight=weight, bias=[1], input=x, output=output, like="qnnpack")
    assert layer.accumulate(x).tolist() == [[12]]
    assert layer.run(x).codes.tolist() == [[18]]
    assert layer.explain(x, (0, 0)).terms[1].product == 20
    assert layer.diagnose(x, [[18]]).matches
    with refused("output is missing"):
        zp.linear(weight=weight, input=x)


def test_a_convolution_pads_with_the_zero_point():
    x = zp.from_codes(np.full((1, 1, 2, 2), 6), zero_point=5)
    weight = zp.from_codes(np.ones((1, 1, 3, 3), np.int8))
    layer = zp.conv2d(weight=weight, input=x, output={}, padding=(1, 2), stride=1)
    assert layer.run(x).codes.tolist() == [[[[2, 4, 4, 2]] * 2]]
    assert layer.explain(x, 0).input_positions[0] is None


def test_dynamic_linear_and_sigmoid():
    layer = zp.dynamic_linear(weight=zp.from_codes([[1, 2]], dtype="int8"), bias=[0.5])
    assert layer.run([[0, 255]]).tolist() == [[510.5]]
    assert layer.explain([[0, 255]], 0).steps[-1].result.value == 510.5
    assert layer.diagnose([[0, 255]], [[510.5]]).matches
    assert zp.sigmoid(zp.from_codes([0, 128], zero_point=128)).codes.tolist() == [0, 128]


@pytest.fixture
def classifier():
    data = {"inputs": np.eye(2), "labels": [0, 1]}
    layers = [{"kind": "linear", "weight": [[1, -1], [-1, 1]]}]
    return zp.quantize_network(layers, calibration=data["inputs"], weight_bits=4), data


def test_networks(classifier):
    network, data = classifier
    x = data["inputs"]
    assert network.predict(x).tolist() == network.predict_float(x).tolist() == [0, 1]
    assert network.run_layer(0, network.quantize_input(x)) == network.run(x)
    assert network.activations["outputs"] == [network.run(x).params]
    assert network.compare(x)[-1].kind == "linear"
    assert network.weight_bits(0) == 4
    network.set_weight(0, (1, 1), 7)
    network.flip_weight_bit(0, (1, 1), 3)
    assert network.weight(0).codes[1, 1] == -1
    network.set_weight(0, (1, 1), -8)
    assert (network.accuracy(data).fraction, network.accuracy_float(data).fraction) == (0.5, 1)
    assert zp.run_float({"kind": "relu"}, [[-1, 2]]).tolist() == [[0, 2]]


def test_a_campaign_tries_every_bit_of_a_small_layer(classifier):
    told = []
    campaign = zp.run_fault_campaign(*classifier, seed=1, on_progress=told.append)
    tried = {(trial.index, trial.bit) for trial in campaign.trials}
    assert tried == {(index, bit) for index in range(4) for bit in range(4)}
    assert told == sorted(told)
    assert told[-1] == 1
