// Sequential networks, quantized after training, and faults in their weights.

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

struct NetworkHandle {
  NetworkHandle(Context& context, std::vector<FloatLayer> layers, ActivationParams given,
                const NetworkConfig& config)
      : activations(std::move(given)), network(context, std::move(layers), activations, config) {}

  ActivationParams activations;
  QuantizedNetwork network;
  Turns turns;
};

Tensor<float> floats_from(nb::handle input) {
  return value_from<Tensor<float>>(input, "the input");
}

std::size_t layer_from(nb::handle layer) { return value_from<std::size_t>(layer, "layer"); }

LabelledInputs labelled_from(nb::handle data) {
  Options options(data, "the data");
  const nb::handle labels = options.take("labels");
  auto labelled = options.only<LabelledInputs>();
  if (!labels) {
    throw Error("the data needs both inputs and labels");
  }
  read(labels, "labels", labelled.labels);
  return labelled;
}

NetworkConfig config_from(Options& options) {
  NetworkConfig config =
      options.fill(network_config(options.take_or<std::string>("config", "default_qconfig")));
  if (const nb::handle bits = options.take("activation_bits")) {
    if (options.has("activations")) {
      throw Error("got activation_bits as well as activations, which have their own range");
    }
    config.activations = with_bits(config.activations, value_from<int>(bits, "activation_bits"));
  }
  if (const nb::handle bits = options.take("weight_bits")) {
    config.weights = with_bits(config.weights, value_from<int>(bits, "weight_bits"));
  }
  return config;
}

NetworkHandle* quantize_network(nb::handle list, const nb::kwargs& keywords) {
  const auto layers = value_from<std::vector<FloatLayer>>(list, "layers");
  Options options(keywords);
  const NetworkConfig config = config_from(options);
  const auto given = options.take_or<std::optional<ActivationParams>>("activations", std::nullopt);
  const nb::handle calibration = options.take("calibration");
  options.finish();
  std::vector<Tensor<float>> batches;
  if (calibration && given) {
    throw Error("got activations as well as data to calibrate them on: give one or the other");
  }
  if (calibration && nb::hasattr(calibration, "shape")) {
    batches = {floats_from(calibration)};
  } else if (calibration) {
    read(calibration, "calibration", batches);
  }
  return without_gil([&](Context& context) {
    return new NetworkHandle(context, layers,
                             given ? *given : calibrate_network(context, layers, batches, config),
                             config);
  });
}

nb::object activations_of(const NetworkHandle& self) {
  nb::dict activations;
  activations["input"] = to_python(self.activations.input);
  activations["outputs"] = to_python(self.activations.outputs);
  return activations;
}

Quantized weight_of(NetworkHandle& self, nb::handle layer) {
  const std::size_t position = layer_from(layer);
  Quantized weight(self.turns.take([&] { return self.network.layer(position).options().weight; }));
  weight.make_read_only();
  return weight;
}

/// A method that takes a context and a batch of floats.
template <auto Method>
nb::object on_floats(NetworkHandle& self, nb::handle input) {
  const Tensor<float> values = floats_from(input);
  return to_python(
      self.turns.take([&](Context& context) { return (self.network.*Method)(context, values); }));
}

nb::object run_network_layer(NetworkHandle& self, nb::handle layer, nb::handle input) {
  const std::size_t position = layer_from(layer);
  const QuantizedTensor codes = quantized_from(input).copy();
  return to_python(self.turns.take(
      [&](Context& context) { return self.network.run_layer(context, position, codes); }));
}

template <bool InFloats>
nb::object predict(NetworkHandle& self, nb::handle inputs) {
  const Tensor<float> values = floats_from(inputs);
  return array_of(self.turns.take([&](Context& context) {
    return InFloats ? self.network.predict_float(values) : self.network.predict(context, values);
  }));
}

template <bool InFloats>
nb::object accuracy(NetworkHandle& self, nb::handle given) {
  const LabelledInputs data = labelled_from(given);
  return to_python(self.turns.take([&](Context& context) {
    return InFloats ? self.network.accuracy_float(data) : self.network.accuracy(context, data);
  }));
}

int weight_bits(NetworkHandle& self, nb::handle layer) {
  const std::size_t position = layer_from(layer);
  return self.turns.take([&] { return self.network.weight_bits(position); });
}

template <auto Method>
void change_weight(NetworkHandle& self, nb::handle layer, nb::handle index, int number) {
  const std::size_t position = layer_from(layer);
  const std::size_t flat = position_from(index, self.turns.take([&] {
    return self.network.layer(position).options().weight.shape();
  }));
  self.turns.take(
      [&](Context& context) { (self.network.*Method)(context, position, flat, number); });
}

void set_weight(NetworkHandle& self, nb::handle layer, nb::handle index, nb::handle code) {
  change_weight<&QuantizedNetwork::set_weight>(self, layer, index, value_from<int>(code, "code"));
}

void flip_weight_bit(NetworkHandle& self, nb::handle layer, nb::handle index, nb::handle bit) {
  change_weight<&QuantizedNetwork::flip_weight_bit>(self, layer, index,
                                                    value_from<int>(bit, "bit"));
}

nb::object run_campaign(NetworkHandle& handle, nb::handle given, const nb::kwargs& keywords) {
  const LabelledInputs data = labelled_from(given);
  Options options(keywords);
  const auto campaign =
      options.only(CampaignOptions{.on_progress = progress_from(options.take("on_progress"))});
  return to_python(handle.turns.take([&](Context& context) {
    return run_fault_campaign(context, handle.network, data, campaign);
  }));
}

nb::object run_float_layer(nb::handle given, nb::handle input) {
  const auto layer = value_from<FloatLayer>(given, "the layer");
  const Tensor<float> values = floats_from(input);
  return to_python(without_gil([&] { return run_float(layer, values); }));
}

}  // namespace

void define_networks(nb::module_& module) {
  nb::class_<NetworkHandle> network(
      module, "QuantizedNetwork",
      "A sequential network that runs in integers. A layer goes by its position, from 0.");
  define(module,
         "quantize_network(layers: Sequence[FloatLayer], **options: Unpack[NetworkOptions]) "
         "-> QuantizedNetwork",
         "Post-training static quantization.", quantize_network);
  define_property(network, "activations", "ActivationParams", activations_of);
  define(network, "weight(self, layer: int) -> QuantizedTensor",
         "A read-only copy of a layer's weights. `set_weight` changes the network's own.",
         weight_of);
  define(network, "run(self, input: TensorLike) -> QuantizedTensor",
         "Quantizes the input, and gives the last layer's codes.",
         on_floats<&QuantizedNetwork::run>);
  define(network, "compare(self, input: TensorLike) -> list[LayerReport]",
         "Runs beside the float network, and reports on every layer.",
         on_floats<&QuantizedNetwork::compare>);
  define(network, "quantize_input(self, input: TensorLike) -> QuantizedTensor",
         "The first part of `run`, for a caller that keeps or changes the codes between layers.",
         on_floats<&QuantizedNetwork::quantize_input>);
  define(network, "run_layer(self, layer: int, input: QuantizedLike) -> QuantizedTensor",
         "One later part of `run`.", run_network_layer);
  define(network, "predict(self, inputs: TensorLike) -> NDArray[numpy.int32]",
         "The class of each input of a batch: the first position of its greatest output.",
         predict<false>);
  define(network, "accuracy(self, data: LabelledInputs) -> Accuracy",
         "Compares those predictions with the labels.", accuracy<false>);
  define(network, "predict_float(self, inputs: TensorLike) -> NDArray[numpy.int32]",
         "`predict` for the float network, which no change to a code touches.", predict<true>);
  define(network, "accuracy_float(self, data: LabelledInputs) -> Accuracy",
         "`accuracy` for the float network.", accuracy<true>);
  define(network, "weight_bits(self, layer: int) -> int",
         "The fewest bits that hold the range that a layer's weight codes clamp to.", weight_bits);
  define(network, "set_weight(self, layer: int, index: Index, code: int) -> None",
         "Changes one weight code in place, within that width.", set_weight);
  define(network, "flip_weight_bit(self, layer: int, index: Index, bit: int) -> None",
         "Bit 0 is the lowest, and a signed code's highest is its sign.", flip_weight_bit);
  define(module,
         "run_fault_campaign(network: QuantizedNetwork, data: LabelledInputs, "
         "**options: Unpack[CampaignOptions]) -> FaultCampaign",
         "Flips single weight bits, one at a time, and measures the accuracy under each.",
         run_campaign);
  define(module, "run_float(layer: FloatLayer, input: TensorLike) -> NDArray[numpy.float32]",
         "Runs one layer in floating point: the answer that the integers approximate.",
         run_float_layer);
}

}  // namespace zeropoint::python
