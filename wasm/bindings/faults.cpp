#include <cstdint>
#include <initializer_list>

#include "from_js.hpp"
#include "guarded.hpp"
#include "network_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

LabelledInputs labelled_from(const val& data) {
  LabelledInputs labelled{tensor_from<float>(data[key("inputs")])};
  for (const double label : tensor_from<double>(data[key("labels")]).values) {
    labelled.labels.push_back(int_from(val(label), "the label"));
  }
  return labelled;
}

val accuracy_to_js(const Accuracy& accuracy) {
  val object = val::object();
  object.set(key("correct"), accuracy.correct);
  object.set(key("total"), accuracy.total);
  object.set(key("fraction"), accuracy.fraction());
  return object;
}

val quantize_input(Context& context, const NetworkHandle& handle, const val& input) {
  return to_js(handle.network.quantize_input(context, tensor_from<float>(input)));
}

val run_network_layer(Context& context, const NetworkHandle& handle, const val& layer,
                      const val& input) {
  return to_js(
      handle.network.run_layer(context, count_from(layer, "layer"), quantized_from(input)));
}

val predict(Context& context, const NetworkHandle& handle, const val& batch, bool in_floats) {
  const auto inputs = tensor_from<float>(batch);
  return typed_array(in_floats ? handle.network.predict_float(inputs)
                               : handle.network.predict(context, inputs));
}

val accuracy(Context& context, const NetworkHandle& handle, const val& given, bool in_floats) {
  const LabelledInputs data = labelled_from(given);
  return accuracy_to_js(in_floats ? handle.network.accuracy_float(data)
                                  : handle.network.accuracy(context, data));
}

val weight_bits(const NetworkHandle& handle, const val& layer) {
  return val(handle.network.weight_bits(count_from(layer, "layer")));
}

struct WeightPlace {
  std::size_t layer;
  std::size_t flat;
};

WeightPlace place_from(const val& place, const QuantizedNetwork& network) {
  const std::size_t layer = count_from(place[key("layer")], "layer");
  return {layer, position_from(place[key("index")], network.layer(layer).options().weight.shape())};
}

val set_weight(Context& context, NetworkHandle& handle, const val& given, const val& code) {
  const WeightPlace place = place_from(given, handle.network);
  handle.network.set_weight(context, place.layer, place.flat, int_from(code, "code"));
  return val::undefined();
}

val flip_weight_bit(Context& context, NetworkHandle& handle, const val& given, const val& bit) {
  const WeightPlace place = place_from(given, handle.network);
  handle.network.flip_weight_bit(context, place.layer, place.flat, int_from(bit, "bit"));
  return val::undefined();
}

CampaignOptions campaign_from(const val& given) {
  CampaignOptions options;
  if (const val seed = given[key("seed")]; is_set(seed)) {
    static_assert(sizeof(std::size_t) == sizeof(options.seed));
    options.seed = static_cast<std::uint32_t>(count_from(seed, "seed"));
  }
  if (const val trials = given[key("trials")]; is_set(trials)) {
    options.trials = count_from(trials, "trials");
  }
  options.on_progress = [&given](double fraction) {
    if (!given.call<bool>("report", fraction)) {
      throw Error("the campaign was stopped");
    }
  };
  return options;
}

template <class... Numbers>
void append_row(std::vector<double>& rows, Numbers... numbers) {
  for (const double number : {static_cast<double>(numbers)...}) {
    rows.push_back(number);
  }
}

/// Trials are many, so they cross as rows of numbers, which src/faults.ts names.
val run_campaign(Context& context, const NetworkHandle& handle, const val& data,
                 const val& options) {
  const FaultCampaign campaign =
      run_fault_campaign(context, handle.network, labelled_from(data), campaign_from(options));
  std::vector<double> trials;
  for (const FaultTrial& trial : campaign.trials) {
    append_row(trials, trial.layer, trial.index, trial.bit, trial.old_code, trial.new_code,
               trial.changed, trial.accuracy.correct, trial.accuracy.total,
               trial.accuracy.fraction());
  }
  std::vector<double> summaries;
  for (const FaultSummary& group : campaign.summaries) {
    append_row(summaries, group.layer, group.bit, group.trials, group.exhaustive,
               group.mean_accuracy, group.worst_accuracy, group.worst_index);
  }
  val object = val::object();
  object.set(key("baseline"), accuracy_to_js(campaign.baseline));
  object.set(key("trials"), typed_array(trials));
  object.set(key("summaries"), typed_array(summaries));
  return object;
}

}  // namespace

EMSCRIPTEN_BINDINGS(faults) {
  expose<quantize_input>("quantizeInput");
  expose<run_network_layer>("runNetworkLayer");
  expose<predict>("predict");
  expose<accuracy>("accuracy");
  expose<weight_bits>("weightBits");
  expose<set_weight>("setWeight");
  expose<flip_weight_bit>("flipWeightBit");
  expose<run_campaign>("runFaultCampaign");
}

}  // namespace zeropoint::js
