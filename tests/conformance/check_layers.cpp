#include "conformance/case_reader.hpp"

namespace zeropoint::conformance {
namespace {

std::vector<float> real_bias_of(const Json& layer) {
  return layer.contains("bias") ? floats_of(layer.at("bias")).values : std::vector<float>();
}

void check_static_layer(const std::string& op, const Json& test, Check& check) {
  const QuantizedTensor input = quantized_of(test.at("input"));
  LayerOptions options{.weight = quantized_of(test.at("weight")),
                       .bias = real_bias_of(test),
                       .input = input.params(),
                       .output = params_of(test.at("output")),
                       .relu = test.at("relu"),
                       .rule = rule_of(test),
                       .saturate_pairs = test.at("saturate_pairs")};
  if (test.contains("integer_bias")) {
    test.at("integer_bias").at("values").get_to(options.integer_bias);
  }
  Context& context = check.context();
  const Layer layer =
      op == "linear" ? linear(context, options) : conv2d(context, options, geometry_of(test));
  const QuantizedTensor output = layer.run(context, input);
  check.codes(output.to_vector(), test.at("expected"));

  if (op == "linear") {
    const Params& weight = options.weight.params();
    const RequantizeOptions alone{.input_scale = options.input.scale(),
                                  .weight_scale = weight.options().scale,
                                  .per_channel = !weight.is_per_tensor(),
                                  .bias = options.bias,
                                  .integer_bias = options.integer_bias,
                                  .output = options.output,
                                  .relu = options.relu,
                                  .rule = options.rule};
    if (requantize(context, layer.accumulate(context, input), alone).to_vector() !=
        output.to_vector()) {
      check.mismatch("requantizing the sums gives other codes than the layer");
    }
  }

  // The steps must tell the same story as the kernel.
  const std::size_t last = output.size() - 1;
  const Steps steps = explain_layer(layer, input, last).steps;
  check.number(steps.at(steps.size() - 2).result.value, test.at("expected").at(last));
}

void check_conv_integer(const Json& test, Check& check) {
  const QuantizedTensor input = quantized_of(test.at("input"));
  // Sums need no framework's rule, and ONNX allows zero points that ONNX Runtime does not.
  const LayerOptions options{
      .weight = quantized_of(test.at("weight")), .input = input.params(), .rule = {}};
  const Layer layer = conv2d(check.context(), options, geometry_of(test));
  check.codes(layer.accumulate(check.context(), input).values, test.at("expected"));
}

void check_dynamic_linear(const Json& test, Check& check) {
  const DynamicLinear layer(check.context(), {.weight = quantized_of(test.at("weight")),
                                              .bias = real_bias_of(test),
                                              .relu = test.at("relu"),
                                              .reduce_range = test.at("reduce_range"),
                                              .rule = rule_of(test),
                                              .saturate_pairs = test.at("saturate_pairs")});
  const Tensor<float> input = floats_of(test.at("input"));
  const std::vector<float> output = layer.run(check.context(), input).values;
  check.floats(output, test.at("expected"));
  const std::size_t last = output.size() - 1;
  check.number(explain_layer(check.context(), layer, input, last).steps.back().result.value,
               test.at("expected").at(last).get<float>());
}

std::uint32_t crc32_of(const QuantizedTensor& tensor) {
  std::uint32_t crc = ~0U;
  for (const std::int32_t code : tensor.to_vector()) {
    crc ^= static_cast<std::uint8_t>(code);
    for (int bit = 0; bit < 8; ++bit) {
      crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320U : 0);
    }
  }
  return ~crc;
}

std::vector<FloatLayer> float_layers_of(const Json& list) {
  std::vector<FloatLayer> layers;
  for (const Json& given : list) {
    FloatLayer layer{.kind = parse_layer_kind(given.at("kind").get<std::string>()),
                     .bias = real_bias_of(given),
                     .geometry = geometry_of(given)};
    layer.kernel_size = given.value("kernel", layer.kernel_size);
    if (given.contains("weight")) {
      layer.weight = floats_of(given.at("weight"));
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

void check_network(const Json& test, Check& check) {
  const Json& expected = test.at("expected");
  const std::vector<FloatLayer> layers = float_layers_of(test.at("layers"));
  NetworkConfig config = network_config(test.at("qconfig").get<std::string>());
  config.rule = rule_of(test);
  config.saturate_pairs = test.at("saturate_pairs");
  ActivationParams activations{params_of(expected.at("input"))};
  for (const Json& layer : expected.at("layers")) {
    activations.outputs.push_back(params_of(layer.at("output")));
  }
  const QuantizedNetwork network(check.context(), layers, activations, config);
  auto recorded = expected.at("layers").begin();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (!layers[i].weight.shape.empty()) {
      const QuantizedTensor& weight = network.layer(i).options().weight;
      check.params(weight.params(), recorded->at("weight_params"));
      check.number(crc32_of(weight), recorded->at("weight_crc32"));
      ++recorded;
    }
  }
  check.codes(network.run(check.context(), floats_of(test.at("input"))).to_vector(),
              expected.at("codes"));
}

}  // namespace

bool check_layer_case(const std::string& op, const Json& test, Check& check) {
  if (op == "matmul") {
    const Tensor<std::int32_t> sums =
        matmul(check.context(), quantized_of(test.at("a")), quantized_of(test.at("b")),
               {test.at("saturate_pairs")});
    check.codes(sums.values, test.at("expected"));
  } else if (op == "linear" || op == "conv2d") {
    check_static_layer(op, test, check);
  } else if (op == "conv_integer") {
    check_conv_integer(test, check);
  } else if (op == "dynamic_linear") {
    check_dynamic_linear(test, check);
  } else if (op == "sigmoid") {
    check.tensor(sigmoid(quantized_of(test.at("input")), rule_of(test)), test.at("expected"));
  } else if (op == "network") {
    check_network(test, check);
  } else {
    return false;
  }
  return true;
}

}  // namespace zeropoint::conformance
