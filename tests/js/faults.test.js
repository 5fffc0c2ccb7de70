import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { load } from "zeropoint";
import { heldOut, numbersIn, pytorch, quantizeClassifier } from "./digits.js";

const zp = await load();

function classifier(t, bits, core = zp) {
  const network = quantizeClassifier(core, bits);
  t.after(() => network.dispose());
  return network;
}

test("the float classifier reads each held-out digit as PyTorch does", (t) => {
  const network = classifier(t);
  const { predictions, correct } = pytorch.float;
  assert.deepEqual([...network.predictFloat(heldOut.inputs)], numbersIn(predictions));
  assert.deepEqual(network.accuracyFloat(heldOut), {
    correct,
    total: 500,
    fraction: correct / 500,
  });
});

for (const kernel of zp.kernels) {
  test(`${kernel} gives PyTorch's codes at every width, and after flips`, async (t) => {
    const core = await load({ kernel });
    for (const { bits, flips, layers, predictions, correct } of pytorch.cases) {
      const network = classifier(t, bits, core);
      for (const { layer, index, bit } of flips) network.flipWeightBit(layer, index, bit);
      let codes = network.quantizeInput(heldOut.inputs);
      for (const { layer, weight_crc32, output_crc32 } of layers) {
        codes = network.runLayer(layer, codes);
        assert.equal(network.weightBits(layer), bits);
        assert.equal(crc32(network.weight(layer).codes), weight_crc32);
        assert.equal(crc32(codes.codes), output_crc32);
      }
      assert.deepEqual([...network.predict(heldOut.inputs)], numbersIn(predictions));
      assert.equal(network.accuracy(heldOut).correct, correct);
    }
  });
}

test("a campaign's trial gives what PyTorch gives after the same flip", (t) => {
  const [sound] = pytorch.cases;
  const { baseline, trials, summaries } = zp.runFaultCampaign(classifier(t), heldOut, {
    trials: 160,
  });
  assert.equal(baseline.correct, sound.correct);
  assert.deepEqual(
    summaries.map(({ exhaustive }) => exhaustive),
    [...Array(16).fill(false), ...Array(8).fill(true)],
  );
  const recorded = pytorch.cases.filter(
    ({ bits, flips }) => bits === 8 && flips.length === 1 && flips[0].layer === 4,
  );
  assert.ok(recorded.length > 0);
  for (const { flips, correct, predictions } of recorded) {
    const [{ index, bit }] = flips;
    const trial = trials.find((one) => one.layer === 4 && one.index === index && one.bit === bit);
    const changed = [...predictions].filter((digit, at) => digit !== sound.predictions[at]);
    assert.deepEqual(trial.accuracy, { correct, total: 500, fraction: correct / 500 });
    assert.equal(trial.changed, changed.length);
    assert.equal(trial.newCode, Int8Array.of(trial.oldCode ^ (1 << bit))[0]);
  }
});

/** The first weight of a layer that a seed picks for a bit: SplitMix64, in BigInts. */
function firstPick(seed, layer, bit, weights) {
  const wrap = (value) => BigInt.asUintN(64, value);
  let bits = wrap((BigInt(seed) << 32n) + BigInt(layer * 256 + bit) + 0x9e3779b97f4a7c15n);
  bits = wrap((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = wrap((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return Number((bits ^ (bits >> 31n)) % BigInt(weights));
}

test("a seed gives one campaign on every kernel", async (t) => {
  const options = { seed: 2 ** 32 - 1, trials: 1 };
  const network = classifier(t, 4);
  const campaign = zp.runFaultCampaign(network, heldOut, options);
  assert.equal(campaign.trials.length, 12);
  for (const { layer, bit, index } of campaign.trials) {
    assert.equal(index, firstPick(options.seed, layer, bit, network.weight(layer).codes.length));
  }
  const scalar = await load({ kernel: "scalar" });
  assert.deepEqual(scalar.runFaultCampaign(classifier(t, 4, scalar), heldOut, options), campaign);
});

test("a campaign reports its progress, and the report may end it or free the network", (t) => {
  const network = classifier(t, 2);
  const run = (onProgress) => zp.runFaultCampaign(network, heldOut, { trials: 1, onProgress });
  const reports = [];
  const whole = run((fraction) => reports.push(fraction));
  assert.deepEqual(reports, [1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 1]);

  const reason = new RangeError("enough");
  const stop = () => {
    throw reason;
  };
  assert.throws(() => run(stop), reason);
  const withoutNetwork = run(() => network.dispose());
  assert.deepEqual(withoutNetwork, whole);
});

test("a weight is set by its row and column, and the float network keeps its own", (t) => {
  const network = classifier(t, 4);
  network.setWeight(4, [2, 5], -8);
  network.flipWeightBit(4, [2, 5], 3);
  network.flipWeightBit(4, 37, 0);
  assert.equal(network.weight(4).codes[37], 1);
  assert.equal(network.accuracyFloat(heldOut).correct, pytorch.float.correct);
});

test("bad input is refused with its cause", (t) => {
  const network = classifier(t, 4);
  const one = { shape: [1, 64], values: new Float32Array(64) };
  const campaign = (options) => zp.runFaultCampaign(network, heldOut, options);
  const refusals = [
    [() => quantizeClassifier(zp, 9), /the width 9 is not valid/],
    [() => network.setWeight(0, 0, 8), /weights of 4 bits run from -8 to 7/],
    [() => network.setWeight(0, 0, 0.5), /code 0.5 .*whole number/],
    [() => network.flipWeightBit(0, 0, 4), /bits 0 to 3/],
    [() => network.flipWeightBit(1, 0, 0), /layer 1 has no weights/],
    [() => network.flipWeightBit(4, [10, 0], 0), /\[10, 0\]/],
    [() => network.runLayer(5, network.quantizeInput(one)), /layer 5 does not exist/],
    [() => network.predict(one.values), /shape \[10\], but a classifier's is \[batch, classes\]/],
    [() => network.predictFloat({ ...one, shape: [2, 64] }), /needs 128 elements/],
    [() => network.accuracy({ inputs: one }), /both inputs and labels/],
    [() => network.accuracy({ inputs: one, labels: [1, 2] }), /2 labels for 1 input/],
    [() => network.accuracyFloat({ inputs: one, labels: [10] }), /label 10 .* 0 to 9/],
    [() => network.accuracy({ inputs: one, labels: [0.5] }), /label 0.5 .*whole number/],
    [() => network.accuracy({ inputs: { shape: [0, 64], values: [] }, labels: [] }), /no inputs/],
    [() => campaign({ trials: 0 }), /got 0 trials/],
    [() => campaign({ seed: 2 ** 32 }), /seed 4294967296/],
    [() => campaign({ on_progress: String }), /written onProgress/],
    [() => campaign({ onProgress: 1 }), /needs a function/],
    [() => zp.runFaultCampaign({}, heldOut), /takes the result of quantizeNetwork/],
  ];
  for (const [call, message] of refusals) assert.throws(call, message);
});
