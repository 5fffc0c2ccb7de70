#include "checks.hpp"

namespace {

void use_campaigns(Context& context, const QuantizedNetwork& network, const LabelledInputs& data) {
  const CampaignOptions o{.seed = 1, .trials = 1, .on_progress = [](double) {}};
  has<uint32_t, size_t, std::function<void(double)>>(o, o.seed, o.trials, o.on_progress);
  is<FaultCampaign>(run_fault_campaign(context, network, data));
  const FaultCampaign c = run_fault_campaign(context, network, data, o);
  has<Accuracy, vector<FaultTrial>, vector<FaultSummary>>(c, c.baseline, c.trials, c.summaries);
  has<size_t, size_t>(c.baseline, c.baseline.correct, c.baseline.total);
  is<double>(c.baseline.fraction());
  const FaultTrial& t = c.trials.at(0);
  has<size_t, size_t, int, int32_t, int32_t, Accuracy, size_t>(
      t, t.layer, t.index, t.bit, t.old_code, t.new_code, t.accuracy, t.changed);
  const FaultSummary& s = c.summaries.at(0);
  has<size_t, int, size_t, bool, double, double, size_t>(
      s, s.layer, s.bit, s.trials, s.exhaustive, s.mean_accuracy, s.worst_accuracy, s.worst_index);
}

}  // namespace

void use_networks(Context& context) {
  counts_from_zero(LayerKind::linear, LayerKind::conv2d, LayerKind::relu, LayerKind::sigmoid,
                   LayerKind::max_pool, LayerKind::flatten);
  static_assert(has_weights(LayerKind::conv2d));
  const FloatLayer l{.kind = parse_layer_kind(name_of(LayerKind::linear)),
                     .weight = {{2, 2}, {1, 0, 0, 1}}};
  has<LayerKind, Floats, vector<float>, ConvGeometry, Pair>(l, l.kind, l.weight, l.bias, l.geometry,
                                                            l.kernel_size);
  const Floats x{{2, 2}, {1, 0, 0, 1}};
  is<Floats>(run_float(l, x));
  // Unlike the front ends, C++ has always left a pool's stride at 1.
  expect(run_float({.kind = LayerKind::max_pool}, {{1, 1, 2, 3}, vector<float>(6)}).shape[3] == 2,
         "a pool's stride is that of its geometry");

  const NetworkConfig c = network_config("qnnpack");
  has<CalibrationOptions, CalibrationOptions, Rule, bool>(c, c.activations, c.weights, c.rule,
                                                          c.saturate_pairs);
  is<CalibrationOptions>(with_bits(c.weights, 4));
  const ActivationParams a = calibrate_network(context, vector{l}, vector{x}, c);
  has<Params, vector<Params>>(a, a.input, a.outputs);

  QuantizedNetwork network(context, {l}, a, c);
  is<size_t>(QuantizedNetwork(network).size());
  is<LayerKind>(network.kind(0));
  is<Layer>(network.layer(0));
  is<QuantizedTensor>(network.run(context, x),
                      network.run_layer(context, 0, network.quantize_input(context, x)));
  const vector<LayerReport> reports = network.compare(context, x);
  const LayerReport& r = reports.at(0);
  has<LayerKind, QuantizedTensor, ErrorStatistics>(r, r.kind, r.output, r.error);
  const LabelledInputs data{.inputs = x, .labels = {0, 1}};
  has<Floats, vector<int32_t>>(data, data.inputs, data.labels);
  expect(network.predict(context, x) == data.labels && network.predict_float(x) == data.labels,
         "the identity predicts each input's own class");
  is<Accuracy>(network.accuracy(context, data), network.accuracy_float(data));
  is<int>(network.weight_bits(0));
  network.set_weight(context, 0, 1, 3);
  network.flip_weight_bit(context, 0, 1, 0);
  use_campaigns(context, network, data);
}
