#include <cmath>
#include <set>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

constexpr std::size_t kInputs = 6;
constexpr std::size_t kHidden = 5;
constexpr std::size_t kClasses = 3;
constexpr std::size_t kSamples = 24;

/// Linear, ReLU, Linear in plain loops. Every scale is a power of two, so no rule's floats round.
struct PlainNetwork {
  explicit PlainNetwork(int width) : bits(width), half(1 << (width - 1)) {
    Random random(7);
    for (Codes& layer : weights) {
      for (std::int32_t& code : layer) {
        code = random.between(1 - half, half - 1);
      }
      layer[0] = half - 1;
    }
    data.inputs.shape = {kSamples, kInputs};
    for (std::size_t i = 0; i < kSamples * kInputs; ++i) {
      data.inputs.values.push_back(static_cast<float>(random.between(0, 2 * half - 1)));
    }
    data.labels = predict();
    data.labels[0] = (data.labels[0] + 1) % 3;
  }

  Codes apply(const Codes& layer, const Codes& input, std::int32_t zero_point) const {
    Codes output(layer.size() / input.size());
    for (std::size_t row = 0; row < output.size(); ++row) {
      double sum = 0;
      for (std::size_t k = 0; k < input.size(); ++k) {
        sum += layer[row * input.size() + k] * input[k];
      }
      const auto code = static_cast<std::int32_t>(std::nearbyint(sum / (2 * half))) + zero_point;
      output[row] = std::clamp(code, 0, 2 * half - 1);
    }
    return output;
  }

  Codes predict() const {
    Codes classes;
    for (auto at = data.inputs.values.begin(); at != data.inputs.values.end(); at += kInputs) {
      const Codes scores = apply(weights[1], apply(weights[0], Codes(at, at + kInputs), 0), half);
      classes.push_back(static_cast<std::int32_t>(std::max_element(scores.begin(), scores.end()) -
                                                  scores.begin()));
    }
    return classes;
  }

  /// Adds or takes away the bit's place value, which for the sign is negative.
  std::int32_t flip(std::size_t layer, std::size_t index, int bit) {
    std::int32_t& code = weights.at(layer / 2)[index];
    const std::int32_t worth = bit == bits - 1 ? -half : 1 << bit;
    const bool is_set = (code + 2 * half) / (1 << bit) % 2 == 1;
    return code += is_set ? -worth : worth;
  }

  QuantizedNetwork quantized(Context& context) const {
    const auto linear = [](const Codes& codes, Shape shape) {
      FloatLayer layer{.weight = {std::move(shape), Floats(codes.begin(), codes.end())}};
      // Symmetric calibration then gives the scale 1, and this weight clamps to its code.
      layer.weight.values[0] += 0.5F;
      return layer;
    };
    const auto params = [&](double scale, std::int32_t zero_point) {
      return Params({.scale = scale, .zero_point = 1.0 * zero_point, .quant_max = 2 * half - 1});
    };
    NetworkConfig config;
    config.weights = with_bits(config.weights, bits);
    return {context,
            {linear(weights[0], {kHidden, kInputs}),
             {.kind = LayerKind::relu},
             linear(weights[1], {kClasses, kHidden})},
            {params(1, 0), {params(2.0 * half, 0), params(4.0 * half * half, half)}},
            config};
  }

  int bits;
  std::int32_t half;
  std::array<Codes, 2> weights = {Codes(kHidden * kInputs), Codes(kClasses* kHidden)};
  LabelledInputs data;
};

std::size_t matches(const Codes& a, const Codes& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    count += a[i] == b[i] ? 1 : 0;
  }
  return count;
}

std::vector<std::size_t> picks_of(const FaultCampaign& campaign, std::size_t layer, int bit) {
  std::vector<std::size_t> picks;
  for (const FaultTrial& trial : campaign.trials) {
    if (trial.layer == layer && trial.bit == bit) {
      picks.push_back(trial.index);
    }
  }
  return picks;
}

/// Checks the trials of one summary against plain loops, and returns the answers that changed.
std::size_t check_group(PlainNetwork plain, const FaultSummary& summary,
                        std::span<const FaultTrial> trials) {
  const Codes sound = plain.predict();
  std::vector<std::size_t> correct;
  std::size_t sum = 0;
  std::size_t changed = 0;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const FaultTrial& trial = trials[index];
    REQUIRE((trial.layer == summary.layer && trial.bit == summary.bit && trial.index == index));
    CHECK_EQ(trial.new_code, plain.flip(trial.layer, index, trial.bit));
    const Codes faulty = plain.predict();
    CHECK_EQ(trial.old_code, plain.flip(trial.layer, index, trial.bit));
    correct.push_back(matches(faulty, plain.data.labels));
    CHECK_EQ(trial.accuracy.correct, correct.back());
    CHECK_EQ(trial.changed, kSamples - matches(faulty, sound));
    sum += correct.back();
    changed += trial.changed;
  }
  const auto worst = std::min_element(correct.begin(), correct.end());
  CHECK_EQ(summary.worst_index, static_cast<std::size_t>(worst - correct.begin()));
  CHECK_EQ(summary.worst_accuracy, static_cast<double>(*worst) / kSamples);
  CHECK_EQ(summary.mean_accuracy,
           static_cast<double>(sum) / static_cast<double>(kSamples * trials.size()));
  return changed;
}

TEST_CASE("an exhaustive campaign agrees with plain loops at every width") {
  for_each_kernel([](Context& context) {
    for (int bits = 2; bits <= 8; ++bits) {
      CAPTURE(bits);
      const PlainNetwork plain(bits);
      const FaultCampaign campaign =
          run_fault_campaign(context, plain.quantized(context), plain.data, {.trials = 30});
      CHECK_EQ(campaign.baseline.correct, kSamples - 1);
      REQUIRE_EQ(campaign.summaries.size(), 2 * bits);
      REQUIRE_EQ(campaign.trials.size(), 45 * bits);
      std::span<const FaultTrial> trials = campaign.trials;
      std::size_t changed = 0;
      for (const FaultSummary& summary : campaign.summaries) {
        CHECK(summary.exhaustive);
        changed += check_group(plain, summary, trials.first(summary.trials));
        trials = trials.subspan(summary.trials);
      }
      CHECK_GT(changed, 0);
    }
  });
}

TEST_CASE("a seed picks the same weights everywhere, and none twice") {
  for_each_kernel([](Context& context) {
    const PlainNetwork plain(8);
    const QuantizedNetwork network = plain.quantized(context);
    const auto run = [&](std::uint32_t seed, std::size_t trials) {
      return run_fault_campaign(context, network, plain.data, {seed, trials});
    };
    // From SplitMix64 and Fisher–Yates in Python's unbounded integers.
    const FaultCampaign few = run(4'000'000'000, 4);
    CHECK_EQ(picks_of(few, 0, 0), std::vector<std::size_t>{2, 27, 4, 26});
    CHECK_EQ(picks_of(few, 2, 7), std::vector<std::size_t>{12, 11, 13, 14});
    CHECK_NE(picks_of(run(1, 4), 0, 0), picks_of(few, 0, 0));

    const FaultCampaign many = run(4'000'000'000, 29);
    std::vector<std::size_t> picks = picks_of(many, 0, 0);
    CHECK_EQ(std::set(picks.begin(), picks.end()).size(), 29);
    picks.resize(4);
    CHECK_EQ(picks, picks_of(few, 0, 0));
    CHECK_FALSE(many.summaries.front().exhaustive);
    CHECK(many.summaries.back().exhaustive);
  });
}

TEST_CASE("a campaign's shortcuts change nothing through convolution, pooling and sigmoid") {
  Random random(3);
  const auto drawn = [&](const Shape& shape) {
    Tensor<float> tensor{shape, Floats(element_count(shape))};
    std::generate(tensor.values.begin(), tensor.values.end(), [&] { return random.gaussian(); });
    return tensor;
  };
  const std::vector<FloatLayer> layers = {
      {.kind = LayerKind::conv2d,
       .weight = drawn({4, 1, 3, 3}),
       .geometry = {.padding = {1, 1, 1, 1}, .groups = 2}},
      {.kind = LayerKind::relu},
      {.kind = LayerKind::max_pool, .geometry = {.stride = {2, 2}}},
      {.kind = LayerKind::flatten},
      {.kind = LayerKind::linear, .weight = drawn({3, 16})},
      {.kind = LayerKind::sigmoid},
  };
  LabelledInputs data{drawn({20, 2, 4, 4})};
  Context context;
  const NetworkConfig config = network_config("fbgemm");
  const QuantizedNetwork network(
      context, layers, calibrate_network(context, layers, {&data.inputs, 1}, config), config);
  data.labels = network.predict(context, data.inputs);
  std::size_t changed = 0;
  for (const FaultTrial& trial : run_fault_campaign(context, network, data, {.trials = 6}).trials) {
    QuantizedNetwork faulty = network;
    faulty.flip_weight_bit(context, trial.layer, trial.index, trial.bit);
    CHECK_EQ(trial.accuracy.correct, faulty.accuracy(context, data).correct);
    changed += trial.layer == 0 ? trial.changed : 0;
  }
  CHECK_GT(changed, 0);
  CHECK_EQ(network.accuracy(context, data).fraction(), 1);
}

TEST_CASE("a campaign reports each trial, and an exception from the report ends it") {
  Context context;
  const PlainNetwork plain(2);
  std::vector<double> reports;
  const auto report = [&](double fraction) {
    reports.push_back(fraction);
    if (reports.size() == 3) {
      throw Error("enough");
    }
  };
  CHECK_REFUSED("enough", run_fault_campaign(context, plain.quantized(context), plain.data,
                                             {.trials = 20, .on_progress = report}));
  CHECK_EQ(reports, std::vector{1.0 / 70, 2.0 / 70, 3.0 / 70});
}

TEST_CASE("a weight changes within its width, and a refused change leaves it alone") {
  Context context;
  PlainNetwork plain(3);
  QuantizedNetwork network = plain.quantized(context);
  CHECK_EQ(network.weight_bits(2), 3);
  network.set_weight(context, 2, 7, -4);
  network.flip_weight_bit(context, 2, 0, 2);
  plain.weights[1][7] = -4;
  plain.weights[1][0] = -1;  // 011 becomes 111
  CHECK_REFUSED("code 4 is not valid: weights of 3 bits run from -4 to 3",
                network.set_weight(context, 2, 0, 4));
  CHECK_REFUSED("bit 3 does not exist: these weights have bits 0 to 2",
                network.flip_weight_bit(context, 2, 0, 3));
  CHECK_REFUSED("position 15 is outside a tensor of shape [3, 5], which has 15 elements",
                network.flip_weight_bit(context, 2, 15, 0));
  CHECK_REFUSED("layer 9 has no weights: it is not a linear or conv2d layer of this network",
                network.set_weight(context, 9, 0, 0));
  CHECK_REFUSED("the width 1 is not valid: a network's codes have 2 to 8 bits", with_bits({}, 1));
  CHECK_REFUSED("codes of 5 bits do not fit in int4", with_bits({.dtype = DType::int4}, 5));
  CHECK_EQ(network.layer(2).options().weight.to_vector(), plain.weights[1]);
  CHECK_EQ(network.predict(context, plain.data.inputs), plain.predict());
}

}  // namespace
}  // namespace zeropoint::test
