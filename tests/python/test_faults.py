"""Each trial is repeated in the real framework, on the file that an edit gives."""

import csv
import io
import math

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import zeropoint as zp
from ai_edge_litert.interpreter import Interpreter

from .support import MODELS, SAMPLES, SEVEN, engine_options, refused

RANDOM = np.random.default_rng(0)
DIGITS = np.clip(SEVEN + RANDOM.normal(0, 0.4, (12, 8, 8, 1)), 0, 1).astype(np.float32)


def in_litert(content, inputs):
    live = Interpreter(model_content=content)
    live.allocate_tensors()
    outputs = []
    for sample in inputs:
        live.set_tensor(live.get_input_details()[0]["index"], sample[None])
        live.invoke()
        outputs.append(live.get_tensor(live.get_output_details()[0]["index"])[0])
    return np.array(outputs)


def in_onnxruntime(content, inputs):
    session = onnxruntime.InferenceSession(content)
    name = session.get_inputs()[0].name
    return np.concatenate([session.run(None, {name: sample[None]})[0] for sample in inputs])


def in_pytorch(content, inputs):
    return torch.jit.load(io.BytesIO(content))(torch.from_numpy(inputs)).numpy()


def replay(path, run, inputs, trials):
    """Returns how many of the trials changed an output."""
    clean, stored = run(path.read_bytes(), inputs), {t.name for t in zp.open_model(path).tensors}
    moved = 0
    for trial in trials:
        flips = trial.flips or [trial]
        if trial.refusal or not trial.exact or flips[0].tensor not in stored:
            continue
        model = zp.open_model(path)
        for flip in flips:
            model.flip_bit(flip.tensor, flip.index, flip.bit)
        faulty = run(model.save(), inputs)
        assert trial.changed_outputs == (faulty != clean).sum(), trial
        assert trial.changed_predictions == (faulty.argmax(1) != clean.argmax(1)).sum(), trial
        assert trial.largest_change == pytest.approx(abs(faulty - clean).max(), rel=1e-4), trial
        moved += trial.changed_outputs > 0
    return moved


@pytest.mark.parametrize(
    "options",
    [{"target": "weights,biases", "trials": 2}, {"bit_error_rate": 0.003, "trials": 20}],
)
def test_trials_replay_in_litert(digits, options):
    report = digits.faults(DIGITS, like="litert", **options)
    assert (
        replay(SAMPLES / "digits.tflite", in_litert, DIGITS, report.trials + report.combined) > 15
    )


@pytest.mark.parametrize("engine", ["fbgemm", "onednn", "qnnpack"])
def test_trials_replay_in_pytorch(convnet, engine):
    torch.backends.quantized.engine = engine
    torch.set_num_threads(1)
    images = RANDOM.normal(size=(4, 3, 8, 8)).astype(np.float32)
    options = engine_options(torch.nn.Module())
    report = convnet.faults(images, target="all", trials=2, **options)
    assert {each.kind for each in report.summary} == {
        *("weights", "biases", "scales", "zero_points", "activations")
    }
    assert replay(SAMPLES / "convnet.pt", in_pytorch, images, report.trials) > 50


@pytest.mark.parametrize("name", ["onnx_qdq_per_channel", "onnx_qoperator"])
def test_trials_replay_in_onnxruntime(name):
    path = MODELS / f"{name}.onnx"
    live = onnxruntime.InferenceSession(path)
    inputs = RANDOM.normal(size=(3, *live.get_inputs()[0].shape[1:])).astype(np.float32)
    report = zp.open_model(path).faults(inputs, target="all", trials=1, **engine_options(live))
    assert replay(path, in_onnxruntime, inputs, report.trials) > 50


def test_a_fault_in_an_activation_is_that_of_its_codes_in_pytorch(convnet):
    torch.backends.quantized.engine = "qnnpack"
    net = torch.jit.load(SAMPLES / "convnet.pt")
    images = torch.tensor(RANDOM.normal(size=(4, 3, 8, 8)), dtype=torch.float32)
    report = convnet.faults(images, like="qnnpack", target="conv1.output", trials=4)
    assert sum(trial.changed_outputs > 0 for trial in report.trials) > 5
    for trial in report.trials:
        codes = zp.from_torch(net.conv1(net.quant(images)))
        codes.codes[:, *trial.index[1:]] ^= 1 << trial.bit
        x = net.dequant(net.fc(torch.max_pool2d(net.conv2(zp.to_torch(codes)), 2).flatten(1)))
        assert trial.changed_outputs == (x != net(images)).sum()


def test_a_stuck_bit_changes_only_the_codes_that_lack_it(digits):
    codes = digits.codes("1_conv_2d.weight").codes
    options = {"like": "litert", "target": "1_conv_2d", "bits": [7], "trials": codes.size}
    flipped = digits.faults(DIGITS, **options).trials
    report = digits.faults(DIGITS, stuck_at=1, **options)
    assert report.summary[0].exhaustive
    for stuck, flip in zip(report.trials, flipped, strict=True):
        assert stuck.flipped == (codes[stuck.index] >= 0)
        assert stuck.changed_outputs == flip.changed_outputs * stuck.flipped


def test_the_bit_error_rate_holds(digits):
    bits = 8 * sum(digits.codes(each.weight).codes.size for each in digits.layers if each.weight)
    trials = digits.faults(SEVEN, like="litert", bit_error_rate=0.01, trials=200).trials
    counts = np.array([trial.flipped for trial in trials])
    assert abs(counts.mean() - 0.01 * bits) < 4 * math.sqrt(0.01 * bits / 200)
    assert 0.6 < counts.var() / (0.01 * bits) < 1.5


def test_the_summary_follows_from_the_trials(digits):
    labels = digits.session(like="litert").run(SEVEN)[0].argmax(1).repeat(len(DIGITS))
    report = digits.faults(DIGITS, like="litert", labels=labels, bits=[7], trials=30)
    clean = in_litert(digits.save(), DIGITS).argmax(1)
    assert report.baseline_accuracy == (clean == labels).mean()
    for each in report.summary:
        own = [trial for trial in report.trials if trial.tensor == each.tensor]
        assert len({trial.index for trial in own}) == each.trials == 30
        assert each.accuracy.mean == pytest.approx(np.mean([trial.accuracy for trial in own]))
        # Wilson's bounds are where the share is 1.96 of their own standard errors away.
        share = np.mean([trial.changed_outputs > 0 for trial in own])
        for bound in (each.changed_outputs.low, each.changed_outputs.high):
            error = math.sqrt(bound * (1 - bound) / 30)
            assert abs(share - bound) == pytest.approx(1.959964 * error, abs=1e-6)
    assert report.worst[0].accuracy == min(trial.accuracy for trial in report.trials)
    assert report.combined[-1].accuracy <= report.worst[0].accuracy


def test_a_seed_decides_the_trials(digits):
    def trials(**options):
        return digits.faults(DIGITS, like="litert", **({"trials": 3} | options)).trials

    assert trials() == trials(threads=2) != trials(seed=1)
    assert all(each in trials(trials=4) for each in trials(target="2_conv_2d", bits=[3]))


def test_an_interrupted_campaign_keeps_its_trials_and_goes_on(digits):
    def interrupt(fraction):
        if fraction > 0.3:
            raise KeyboardInterrupt

    whole = digits.faults(DIGITS, like="litert", trials=4)
    with pytest.warns(zp.Caveat, match="interrupted"):
        part = digits.faults(DIGITS, like="litert", trials=4, on_progress=interrupt)
    assert (part.complete, len(part.summary)) == (False, len(whole.summary))
    assert all(trial in whole.trials for trial in part.trials)
    campaign = digits.campaign(DIGITS, like="litert", trials=4)
    assert not campaign.run(most=5)
    assert len(campaign.report().trials) == 5
    assert campaign.run()
    assert campaign.report() == whole


def test_names_stay_text_in_csv():
    proto = onnx.load(MODELS / "onnx_qoperator.onnx")
    for node in proto.graph.node:
        node.name = '=1+1,"x"\n' + node.name
    shape = [each.dim_value or 1 for each in proto.graph.input[0].type.tensor_type.shape.dim]
    campaign = zp.open_model(proto).campaign(np.ones(shape), trials=1, target="activations")
    campaign.run()
    rows = list(csv.DictReader(io.StringIO(campaign.trials_as_csv())))
    assert [row["tensor"] for row in rows] == ["'" + t.tensor for t in campaign.report().trials]
    assert next(csv.DictReader(io.StringIO(campaign.summary_as_csv())))["layer"].startswith("'=")


@pytest.mark.parametrize(
    ("inputs", "options", "words"),
    [
        (DIGITS, {"labels": [1, 2]}, "2 labels for 12 inputs"),
        (SEVEN, {"labels": [10]}, "classes are 0 to 9"),
        (DIGITS[:, :7], {}, "neither as a whole nor as 12 samples"),
        (DIGITS[:0], {}, "empty"),
        (DIGITS * np.nan, {}, "must be finite"),
        (SEVEN, {"target": "wieghts"}, "names nothing"),
        (SEVEN, {"bits": [8]}, "0 to 7"),
        (SEVEN, {"weight_bits": 4}, "does not fit in 4 bits"),
        (SEVEN, {"weight_bits": 9}, "from 2 to 8"),
        (SEVEN, {"trials": 0}, "at least one"),
        (SEVEN, {"bit_error_rate": 2}, "rate"),
        (SEVEN, {"bit_error_rate": 1, "trials": 10**6}, "limit"),
        (SEVEN, {"stuck_at": 2}, "stuck"),
        (DIGITS, {"max_bytes": 20000}, "fewer inputs"),
    ],
)
def test_bad_input_is_named_before_any_trial(digits, inputs, options, words):
    with refused(words):
        digits.campaign(inputs, **options)


def test_floats_and_int64_can_be_edited():
    model = zp.open_model(SAMPLES / "mlp.pt")
    before = torch.load(SAMPLES / "mlp.pt")
    assert not model.flip_bit("linear1.bias", 2, 31).has_codes
    model.flip_bit("linear1.zero_point", 0, 40)
    model.set_code("linear2.zero_point", 0, -(2**40))
    assert model.set_value("linear1.scale", 0, 1).new_bits == "0x3f800000"
    after = torch.load(io.BytesIO(model.save()))
    packed = "linear1._packed_params._packed_params"
    assert after[packed][1][2] == -before[packed][1][2]
    assert after["linear1.zero_point"] == before["linear1.zero_point"] + 2**40
    assert (after["linear2.zero_point"], after["linear1.scale"]) == (-(2**40), 1)


def test_a_float_bias_is_written_back(convnet):
    net = torch.jit.load(SAMPLES / "convnet.pt")
    before = net.conv1._packed_params.unpack()[1].clone()
    convnet.flip_bit("conv1.bias", 1, 31)
    zp.write_back(convnet, net)
    before[1] *= -1
    assert torch.equal(net.conv1._packed_params.unpack()[1], before)
