#include "from_js.hpp"
#include "guarded.hpp"
#include "network_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

LabelledInputs labelled_from(const val& data) {
  auto labelled = options_from<LabelledInputs>(data);
  for (const double label : tensor_from<double>(data[key("labels")]).values) {
    labelled.labels.push_back(int_from(val(label), "the label"));
  }
  return labelled;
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
  return to_js(in_floats ? handle.network.accuracy_float(data)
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

val run_campaign(Context& context, const NetworkHandle& handle, const val& data, const val& given) {
  auto options = options_from<CampaignOptions>(given);
  options.on_progress = [&given](double fraction) {
    if (!given.call<bool>("report", fraction)) {
      throw Error("the campaign was stopped");
    }
  };
  return to_js(run_fault_campaign(context, handle.network, labelled_from(data), options));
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
